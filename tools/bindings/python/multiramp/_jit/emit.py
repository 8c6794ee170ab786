"""Gives the nodes of a graph that matter to the Builder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from multiramp._error import Error
from multiramp._jit.bounds import Prover
from multiramp._jit.graph import DIVISIONS, FLOAT_TYPES, Block, Form, Graph, Node
from multiramp._native import (
    DYNAMIC,
    Access,
    ArrayHandle,
    FloatMode,
    Op,
    Order,
    Recorder,
    ScalarType,
    Source,
    StrideClass,
    ValueHandle,
)

# A branch that only computes this few values becomes selects.
MAX_SPECULATED = 8
EFFECTS = {Form.LOAD, Form.STORE, Form.ASSERT, Form.WHILE}


@dataclass
class Declaration:
    """A parameter of the kernel. A number has no rank."""

    name: str
    rank: int | None = None
    strides: StrideClass = StrideClass.ROW_MAJOR
    is_written: bool = False


def walk(block: Block) -> Iterator[Node]:
    for node in block.nodes:
        yield node
        for inner in node.blocks:
            yield from walk(inner)


def find_live(graph: Graph, results: Sequence[Node], prover: Prover) -> set[Node]:
    """Also decides the claims of the live nodes, now that all bounds are known."""
    live: set[Node] = set()
    pending = [*results, *(node for node in walk(graph.root) if node.op in EFFECTS)]
    while pending:
        node = pending.pop().resolve()
        if node in live:
            continue
        if node.claim and prover.proves(node.claim):
            if node.op is Op.SELECT:
                node.replacement = node.operands[1]
                pending.append(node)
            continue
        live.add(node)
        pending += node.operands
        if node.block and node.block.owner:
            pending.append(node.block.owner)
    return live


def count_bits(type: ScalarType) -> int:
    return 64 if type is ScalarType.INDEX else int(type.name[1:])


def find_integer(node: Node) -> int | None:
    """The constant that the Builder will see in an integer operand."""
    node = node.resolve()
    if node.op is Form.CAST and node.type not in FLOAT_TYPES:
        inner = find_integer(node.operands[0])
        return None if inner is None else inner % 2 ** count_bits(node.type)
    is_integer = node.op is Form.CONSTANT and node.type not in FLOAT_TYPES
    return node.data if is_integer else None


class Emitter:
    def __init__(self, name: str, live: set[Node]) -> None:
        self.recorder = Recorder(name, FloatMode.EXACT)
        self.live = live
        self.values: dict[Node, ValueHandle] = {}
        # Arrays, and the variables of PHI and CARRIED nodes.
        self.arrays: dict[Node, ArrayHandle] = {}

    def value(self, node: Node) -> ValueHandle:
        node = node.resolve()
        if node.op is not Form.CONSTANT:
            return self.values[node]
        if node.type is ScalarType.INDEX and not -(2**63) <= node.data < 2**63:
            raise Error("an integer needs more than 64 bits", node.location)
        return self.recorder.constant(node.type, node.data)

    def declare(self, node: Node, noalias: bool) -> None:
        declared: Declaration = node.data
        if declared.rank is None:
            self.values[node] = self.recorder.scalar(node.type, declared.name)
            return
        strides = [DYNAMIC] * declared.rank
        order = Order.STRIDED
        if declared.strides is StrideClass.ROW_MAJOR:
            order, strides = Order.ROW_MAJOR, []
        elif declared.strides is not StrideClass.ANY:
            strides[-1 if declared.strides is StrideClass.LAST_DENSE else 0] = 1
        access = Access.READ_WRITE if declared.is_written else Access.READ
        sizes = [DYNAMIC] * declared.rank
        self.arrays[node] = self.recorder.parameter(
            node.type, sizes, access, declared.name, order, strides, noalias
        )

    def emit_block(self, block: Block) -> None:
        for node in block.nodes:
            if node in self.live:
                self.recorder.set_location(*node.location)
                self.emit_node(node)

    def emit_node(self, node: Node) -> None:
        recorder, operands = self.recorder, node.operands
        match node.op:
            case Op():
                self.values[node] = self.emit_op(node, node.op)
            case Form.CAST:
                self.values[node] = recorder.cast(node.type, self.value(operands[0]))
            case Form.SIZE:
                self.values[node] = recorder.dim(self.arrays[operands[0]], node.data)
            case Form.ALLOCATE:
                sizes = list(map(self.value, operands))
                self.arrays[node] = recorder.scratch(node.type, sizes)
            case Form.LOAD:
                subscripts = list(map(self.value, operands[1:]))
                loaded = recorder.load(self.arrays[operands[0]], subscripts)
                # The Builder drops a load that nothing uses, and so its check.
                self.values[node] = recorder.constant(node.type, loaded)
            case Form.STORE:
                *subscripts, stored = map(self.value, operands[1:])
                recorder.store(self.arrays[operands[0]], subscripts, stored)
            case Form.ASSERT:
                recorder.assert_that(self.value(operands[0]), node.data)
            case Form.IF:
                self.emit_branch(node)
            case Form.FOR | Form.WHILE:
                self.emit_loop(node)
            case Form.EXIT:
                self.values[node] = recorder.load(self.arrays[operands[0]], [])

    def emit_op(self, node: Node, op: Op) -> ValueHandle:
        operands: list[ValueHandle | float] = list(map(self.value, node.operands))
        # The Builder refuses these constants. No such division is ever reached.
        last = find_integer(node.operands[-1])
        if op in DIVISIONS and last == 0:
            operands[-1] = 1
        elif op in (Op.SHL, Op.SHR) and last and not 0 < last < count_bits(node.type):
            if op is Op.SHL or node.type.name.startswith("U"):
                return self.recorder.constant(node.type, 0)
            operands[-1] = count_bits(node.type) - 1
        mode = FloatMode.FAST if node.is_relaxed else FloatMode.EXACT
        self.recorder.set_float_mode(mode)
        return self.recorder.apply(op, operands)

    def members(self, node: Node, form: Form) -> list[Node]:
        return [m for m in node.members if m.op is form and m in self.live]

    def emit_branch(self, node: Node) -> None:
        recorder, condition = self.recorder, self.value(node.operands[0])
        phis = self.members(node, Form.PHI)
        inner = [n for block in node.blocks for n in walk(block) if n in self.live]
        is_pure = all(n.is_speculatable or n.op is Form.IF for n in inner)
        if is_pure and len(inner) <= MAX_SPECULATED:
            for block in node.blocks:
                self.emit_block(block)
            for phi in phis:
                both = map(self.value, phi.operands[1:])
                self.values[phi] = recorder.apply(Op.SELECT, [condition, *both])
            return
        for phi in phis:
            self.arrays[phi] = recorder.variable(recorder.constant(phi.type, 0))
        recorder.begin_if(condition)
        for side, block in enumerate(node.blocks, 1):
            self.emit_block(block)
            for phi in phis:
                recorder.store(self.arrays[phi], [], self.value(phi.operands[side]))
            if side == 1:
                recorder.begin_else()
        recorder.end_if()
        for phi in phis:
            self.values[phi] = recorder.load(self.arrays[phi], [])

    def emit_loop(self, node: Node) -> None:
        recorder, carried = self.recorder, self.members(node, Form.CARRIED)
        for one in carried:
            self.arrays[one] = recorder.variable(self.value(one.operands[1]))
        if node.op is Form.FOR:
            begin, end, step = map(self.value, node.operands[:3])
            counter = recorder.begin_loop((begin, end, step), [])
            self.values |= dict.fromkeys(self.members(node, Form.COUNTER), counter)
        else:
            recorder.begin_while()
        for one in carried:
            self.values[one] = recorder.load(self.arrays[one], [])
        if node.op is Form.WHILE:
            self.emit_block(node.blocks[0])
            recorder.begin_do(self.value(node.operands[0]))
        self.emit_block(node.blocks[-1])
        for one in carried:
            recorder.store(self.arrays[one], [], self.value(one.operands[2]))
        if not node.operands[-1].is_constant(False):
            recorder.begin_if(self.value(node.operands[-1]))
            recorder.break_loop()
            recorder.end_if()
        if node.op is Form.FOR:
            recorder.end_loop()
        else:
            recorder.end_while()


def emit(
    name: str, graph: Graph, results: Sequence[Node], prover: Prover, noalias: bool
) -> Source:
    emitter = Emitter(name, find_live(graph, results, prover))
    for parameter in graph.parameters:
        emitter.recorder.set_location(*parameter.location)
        emitter.declare(parameter, noalias)
    emitter.emit_block(graph.root)
    for result in results:
        if result.op is Form.ALLOCATE:
            emitter.recorder.array_result(emitter.arrays[result])
        else:
            emitter.recorder.result(emitter.value(result))
    return emitter.recorder.finish()
