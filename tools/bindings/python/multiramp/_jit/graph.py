"""A program in SSA form, with structured control flow."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from multiramp._error import SourceLocation
from multiramp._jit.bounds import Claim
from multiramp._native import Op, ScalarType


class Form(enum.Enum):
    """The nodes that are no `Op`. Each comment gives the operands, and `data`."""

    CONSTANT = enum.auto()  # The number.
    PARAMETER = enum.auto()  # Its `Declaration`.
    SIZE = enum.auto()  # An array; the dimension.
    CAST = enum.auto()  # A value.
    ALLOCATE = enum.auto()  # The sizes.
    LOAD = enum.auto()  # An array and the subscripts.
    STORE = enum.auto()  # An array, the subscripts and a value.
    ASSERT = enum.auto()  # A condition; the message.
    IF = enum.auto()  # A condition.
    PHI = enum.auto()  # An IF, and the value from each of its blocks.
    FOR = enum.auto()  # Begin, end, step, and whether to stop after an iteration.
    WHILE = enum.auto()  # The value of its first block, and whether to stop.
    COUNTER = enum.auto()  # A FOR.
    CARRIED = enum.auto()  # A loop, the first value and that of the next iteration.
    EXIT = enum.auto()  # A CARRIED, whose value after the loop this is.


COMPARISONS = {Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE}
PREDICATES = {*COMPARISONS, Op.IS_NAN, Op.IS_INF, Op.IS_FINITE}
DIVISIONS = {Op.DIV, Op.REM, Op.FLOOR_DIV, Op.CEIL_DIV, Op.MOD}
FLOAT_TYPES = {ScalarType.F16, ScalarType.F32, ScalarType.F64}


@dataclass(eq=False)
class Node:
    op: Op | Form
    # Of its value, or of an array's elements.
    type: ScalarType
    operands: list[Node]
    location: SourceLocation
    data: Any = None
    # None for a constant or a parameter, which every block can use.
    block: Block | None = None
    # If this is proved, an assertion holds and a select takes its first alternative.
    claim: Claim | None = None
    # Whether `fastmath` applies to it.
    is_relaxed: bool = False
    # Of a branch or a loop: its blocks, and its PHI, COUNTER and CARRIED nodes.
    blocks: list[Block] = field(default_factory=list)
    members: list[Node] = field(default_factory=list)
    # A node that has turned out to have the same value.
    replacement: Node | None = None

    def resolve(self) -> Node:
        return self.replacement.resolve() if self.replacement else self

    def is_constant(self, value: object) -> bool:
        return self.op is Form.CONSTANT and bool(self.data == value)

    @property
    def is_speculatable(self) -> bool:
        """Whether it can be computed where the program does not ask for it."""
        if isinstance(self.op, Op):
            return self.op not in DIVISIONS or self.type in FLOAT_TYPES
        return self.op in (Form.CAST, Form.SIZE)


@dataclass(eq=False)
class Block:
    owner: Node | None = None
    nodes: list[Node] = field(default_factory=list)

    def ancestors(self) -> Iterator[Block]:
        """This block, and those around it."""
        block: Block | None = self
        while block:
            yield block
            block = block.owner.block if block.owner else None


class Graph:
    """Adds nodes to the end of `block`, and folds those that are trivial."""

    def __init__(self, location: SourceLocation) -> None:
        self.location = location
        self.root = self.block = Block()
        self.parameters: list[Node] = []
        self._constants: dict[tuple[ScalarType, str], Node] = {}
        self.true = self.constant(ScalarType.BOOL, True)
        self.false = self.constant(ScalarType.BOOL, False)

    def constant(self, type: ScalarType, value: float) -> Node:
        if type in FLOAT_TYPES:
            value = float(value)
        else:
            value = bool(value) if type is ScalarType.BOOL else int(value)
        # The text tells the two zeros apart.
        key = type, hex(value) if isinstance(value, int) else value.hex()
        if key not in self._constants:
            self._constants[key] = Node(Form.CONSTANT, type, [], self.location, value)
        return self._constants[key]

    def create(self, op: Op | Form, type: ScalarType, *operands: Node) -> Node:
        """A node that belongs to the current block, but is not yet in its list."""
        return Node(op, type, list(operands), self.location, block=self.block)

    def add(
        self, op: Op | Form, type: ScalarType, *operands: Node, data: Any = None
    ) -> Node:
        node = self.create(op, type, *operands)
        node.data = data
        self.block.nodes.append(node)
        return node

    def create_construct(self, form: Form, blocks: int, *operands: Node) -> Node:
        node = self.create(form, ScalarType.BOOL, *operands)
        node.blocks = [Block(node) for _ in range(blocks)]
        return node

    def add_member(self, form: Form, type: ScalarType, *operands: Node) -> Node:
        node = self.create(form, type, *operands)
        operands[0].members.append(node)
        return node

    def apply(self, op: Op, first: Node, *others: Node | float) -> Node:
        """A number among `others` takes the type of `first`."""
        operands = [first, *(self._as_node(other, first.type) for other in others)]
        if first.type is ScalarType.BOOL and (folded := self._fold_logic(op, operands)):
            return folded
        return self.add(
            op, ScalarType.BOOL if op in PREDICATES else first.type, *operands
        )

    def _as_node(self, value: Node | float, type: ScalarType) -> Node:
        return value if isinstance(value, Node) else self.constant(type, value)

    def _fold_logic(self, op: Op, operands: list[Node]) -> Node | None:
        first = operands[0]
        if op is Op.NOT and first.op is Form.CONSTANT:
            return self.constant(ScalarType.BOOL, not first.data)
        if op is Op.NOT and first.op is Op.NOT:
            return first.operands[0]
        if op in (Op.AND, Op.OR):
            for one, other in (operands, operands[::-1]):
                if one.op is Form.CONSTANT:
                    return other if one.data == (op is Op.AND) else one
        return None

    def invert(self, condition: Node) -> Node:
        return self.apply(Op.NOT, condition)

    def select(self, condition: Node, then: Node | float, otherwise: Node) -> Node:
        then = self._as_node(then, otherwise.type)
        if then is otherwise or condition.op is Form.CONSTANT:
            return then if condition.data else otherwise
        if then is self.true:
            return self.apply(Op.OR, condition, otherwise)
        if otherwise is self.false:
            return self.apply(Op.AND, condition, then)
        if then is self.false:
            return self.apply(Op.AND, self.invert(condition), otherwise)
        return self.add(Op.SELECT, then.type, condition, then, otherwise)

    def cast(self, value: Node, type: ScalarType) -> Node:
        return value if value.type is type else self.add(Form.CAST, type, value)

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        outer, location = self.block, self.location
        self.block = block
        try:
            yield
        finally:
            self.block, self.location = outer, location

    def is_visible(self, node: Node) -> bool:
        return node.block is None or node.block in self.block.ancestors()

    def can_hoist(self, allocation: Node) -> bool:
        """Whether an array that a branch creates could exist from before it."""

        def is_movable(node: Node) -> bool:
            if node.block in (None, self.root):
                return True
            return node.is_speculatable and all(map(is_movable, node.operands))

        assert allocation.block
        owners = [block.owner for block in allocation.block.ancestors() if block.owner]
        return all(owner.op is Form.IF for owner in owners) and all(
            map(is_movable, allocation.operands)
        )

    def hoist(self, allocation: Node) -> None:
        """Moves an allocation for which `can_hoist` is true out of all branches."""
        assert allocation.block
        outermost = list(allocation.block.ancestors())[-2].owner
        moved = Block()

        def move(node: Node) -> None:
            if node.block and node.block is not self.root:
                for operand in node.operands:
                    move(operand)
                node.block.nodes.remove(node)
                node.block = self.root
                moved.nodes.append(node)

        # A size may be negative where the branch is not taken.
        with self.inside(allocation.block):
            allocation.operands = [
                self.apply(Op.MAX, n, 0) for n in allocation.operands
            ]
        move(allocation)
        nodes = self.root.nodes
        position = nodes.index(outermost) if outermost in nodes else len(nodes)
        nodes[position:position] = moved.nodes
