"""Translates the statements of one call of a function. Calls are inlined.

A jump sets flags, which are variables like the user's, and what follows it runs only
if none is set. Where a branch always jumps, what follows goes into the other branch.
"""

from __future__ import annotations

import ast
import inspect
import types
from collections.abc import Callable, Sequence
from functools import partial

from multiramp._jit import arrays, ranges
from multiramp._jit.bounds import Poly
from multiramp._jit.context import Context, Variables
from multiramp._jit.conversions import truth
from multiramp._jit.expressions import ExpressionTranslator
from multiramp._jit.graph import Form, Node
from multiramp._jit.inputs import Inputs
from multiramp._jit.joins import make_number
from multiramp._jit.kinds import BOOL, INT
from multiramp._jit.operators import OPERATORS, apply_operator
from multiramp._jit.source import find_syntax
from multiramp._jit.values import (
    NOTHING,
    UNBOUND,
    Array,
    Mixed,
    Number,
    Static,
    Value,
    cases_of,
    describe,
)
from multiramp._native import Dispatcher, Op

# Whether the rest of the iteration is skipped, the loop has ended and the function
# has returned. Each implies the ones before it.
FLAGS = SKIPPED, STOPPED, RETURNED = "<skipped>", "<stopped>", "<returned>"
RESULT = "<result>"
# A loop gets a copy for each combination of up to this many variables that may hold
# one of several arrays, as after `a, b = b, a`.
MAX_UNSWITCHED = 2


def always_jumps(body: Sequence[ast.stmt]) -> bool:
    match body:
        case [*_, ast.Break() | ast.Continue() | ast.Return()]:
            return True
        case [*_, ast.If(_, then, otherwise)]:
            return always_jumps(then) and always_jumps(otherwise)
    return False


def describe_message(node: ast.expr | None) -> str:
    """The text of an assertion or an exception, without computing it."""
    if isinstance(node, ast.Constant):
        return str(node.value)
    return ast.unparse(node) if node else "raise"


class Translator(ExpressionTranslator):
    def __init__(
        self,
        c: Context,
        inputs: Inputs,
        function: types.FunctionType,
        callers: Sequence[types.FunctionType] = (),
    ) -> None:
        super().__init__(c, inputs, function)
        self.callers = callers
        self.syntax = find_syntax(function)
        inputs.look_up(function, "__code__", is_attribute=True)

    def run(self, arguments: Variables, fastmath: bool) -> Value:
        outer, self.c.fastmath = self.c.fastmath, fastmath
        facts = self.c.facts
        try:
            self.variables = dict(arguments)
            self.clear_flags()
            self.execute_block(self.syntax.body)
        finally:
            self.c.fastmath, self.c.facts = outer, facts
        return self.variables[RESULT]

    def call_function(
        self, callee: object, arguments: list[Value], keywords: Variables
    ) -> Value:
        c, fastmath = self.c, self.c.fastmath
        if isinstance(callee, Dispatcher):
            fastmath, callee = vars(callee)["fastmath"], vars(callee)["__wrapped__"]
        name = getattr(callee, "__name__", type(callee).__name__)
        module = str(getattr(callee, "__module__", "")).partition(".")[0]
        if not isinstance(callee, types.FunctionType) or module == "numpy":
            c.refuse(f"jit cannot call {name}()")
        callers = *self.callers, self.function
        if callee in callers:
            c.refuse(f"{name}() is recursive, which is not supported")
        bound = self._bind(callee, arguments, keywords)
        return Translator(c, self.inputs, callee, callers).run(bound, fastmath)

    def _bind(
        self, callee: types.FunctionType, arguments: list[Value], keywords: Variables
    ) -> Variables:
        signature = inspect.signature(callee, follow_wrapped=False)
        try:
            bound = dict(signature.bind(*arguments, **keywords).arguments)
        except TypeError as error:
            self.c.refuse(f"{callee.__name__}(): {error}")
        for name, parameter in signature.parameters.items():
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                self.c.refuse(
                    f"{callee.__name__}() takes * or **, which is not supported"
                )
            if name in bound:
                continue
            if parameter.kind is parameter.KEYWORD_ONLY:
                self.inputs.look_up(callee, "__kwdefaults__", is_attribute=True)
                bound[name] = self.inputs.look_up(callee.__kwdefaults__, name, False)
            else:
                self.inputs.look_up(callee, "__defaults__", is_attribute=True)
                bound[name] = self.inputs.wrap(name, parameter.default)
        return bound

    def clear_flags(self) -> None:
        self.variables |= dict.fromkeys(FLAGS, self.c.constant(False))
        self.variables[RESULT] = NOTHING

    def flag(self, name: str) -> Number:
        return truth(self.c, self.variables[name])

    def branch(
        self, condition: Number, then: Callable[[], None], otherwise: Callable[[], None]
    ) -> None:
        before = self.variables

        def follow(side: Callable[[], None]) -> Variables:
            self.variables = dict(before)
            side()
            return self.variables

        self.variables = self.c.fork(
            condition, lambda: follow(then), lambda: follow(otherwise)
        )

    def execute_unless(self, flag: str, body: Sequence[ast.stmt]) -> None:
        def execute() -> None:
            self.clear_flags()
            self.execute_block(body)

        if body:
            self.branch(self.negate(self.flag(flag)), execute, lambda: None)

    def execute_block(self, body: Sequence[ast.stmt]) -> None:
        for position, statement in enumerate(body, 1):
            with self.at(statement):
                if isinstance(statement, ast.If) and (
                    always_jumps(statement.body) or always_jumps(statement.orelse)
                ):
                    return self._branch_with_rest(statement, body[position:])
                self._execute(statement)
                if not self.flag(SKIPPED).node.is_constant(False):
                    return self.execute_unless(SKIPPED, body[position:])

    def _branch_with_rest(self, statement: ast.If, rest: Sequence[ast.stmt]) -> None:
        then, otherwise = (
            side if always_jumps(side) else [*side, *rest]
            for side in (statement.body, statement.orelse)
        )
        self.branch(
            self.test(statement.test),
            lambda: self.execute_block(then),
            lambda: self.execute_block(otherwise),
        )

    def _jump(self, *flags: str) -> None:
        self.variables |= dict.fromkeys(flags, self.c.constant(True))

    def _require(self, condition: Number, message: str) -> None:
        self.c.require(condition.node, message)
        self.c.facts += tuple(condition.if_true)

    def _execute(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign(targets, source):
                value = self.evaluate(source)
                for target in targets:
                    self.assign(target, value)
            case ast.AnnAssign(target, _, annotated):
                if annotated:
                    self.assign(target, self.evaluate(annotated))
            case ast.AugAssign(op=op) if type(op) in OPERATORS:
                self._update(statement)
            case ast.Expr(source):
                self.evaluate(source)
            case ast.If(test, [ast.Raise(exception)], []):
                passes = self.negate(self.test(test))
                with self.at(statement.body[0]):
                    self._require(passes, describe_message(exception))
            case ast.If():
                self._branch_with_rest(statement, [])
            case ast.For() | ast.While():
                self._unswitch(statement, MAX_UNSWITCHED)
            case ast.Continue():
                self._jump(SKIPPED)
            case ast.Break():
                self._jump(SKIPPED, STOPPED)
            case ast.Return(returned):
                self.variables[RESULT] = (
                    self.evaluate(returned) if returned else Static(None)
                )
                self._jump(*FLAGS)
            case ast.Assert(test, message):
                if __debug__:
                    self._require(self.test(test), describe_message(message or test))
            case ast.Raise(exception):
                self._require(self.c.constant(False), describe_message(exception))
            case ast.Pass():
                pass
            case _:
                first_line = ast.unparse(statement).partition("\n")[0]
                self.c.refuse(f"`{first_line}` is outside the Python that jit supports")

    def assign(self, target: ast.expr, value: Value) -> None:
        with self.at(target):
            match target:
                case ast.Name(name) if self.is_local(name):
                    self.variables[name] = value
                case ast.Subscript(container, subscript):
                    place = self.evaluate(container), self.evaluate(subscript)
                    arrays.set_item(self.c, *place, value)
                case ast.Tuple(targets) | ast.List(targets):
                    values = self._unpack(value, len(targets))
                    for one, element in zip(targets, values, strict=True):
                        self.assign(one, element)
                case _:
                    self.c.refuse(f"`{ast.unparse(target)}` cannot be assigned")

    def _unpack(self, value: Value, count: int) -> tuple[Value, ...]:
        def check(case: Value) -> Value:
            if not isinstance(case, tuple):
                self.c.refuse(f"only a tuple can be unpacked, and not {describe(case)}")
            if len(case) != count:
                self.c.refuse(f"{len(case)} values are unpacked into {count} targets")
            return case

        values = self.c.dispatch(check, value)
        return values if isinstance(values, tuple) else (NOTHING,) * count

    def _update(self, statement: ast.AugAssign) -> None:
        c, target, op = self.c, statement.target, OPERATORS[type(statement.op)]
        if not isinstance(target, ast.Subscript):
            old = self.evaluate(target)
            return self.assign(
                target, apply_operator(c, op, old, self.evaluate(statement.value))
            )
        place = self.evaluate(target.value), self.evaluate(target.slice)
        old = arrays.get_item(c, *place)
        arrays.set_item(
            c, *place, apply_operator(c, op, old, self.evaluate(statement.value))
        )

    def _unswitch(self, loop: ast.For | ast.While, budget: int) -> None:
        names = self.syntax.liveness.names
        for name in sorted(names(loop, assigned=False) - names(loop, assigned=True)):
            value = self.variables.get(name, UNBOUND)
            is_choice = isinstance(value, Mixed) and len(value.cases) == 2
            if (
                budget
                and is_choice
                and all(isinstance(v, Array) for v in cases_of(value))
            ):
                assert isinstance(value, Mixed)
                (guard, first), (_, second) = value.cases.values()
                self.branch(
                    make_number(BOOL, guard),
                    partial(self._run_with, loop, budget - 1, name, first),
                    partial(self._run_with, loop, budget - 1, name, second),
                )
                self.variables[name] = value
                return
        self._loop(loop)

    def _run_with(
        self, loop: ast.For | ast.While, budget: int, name: str, array: Value
    ) -> None:
        self.variables[name] = array
        self._unswitch(loop, budget)

    def _count(self, iterable: ast.expr) -> ranges.Counting:
        with self.at(iterable):
            if isinstance(iterable, ast.Call) and not iterable.keywords:
                callee = self.evaluate(iterable.func)
                if isinstance(callee, Static) and callee.object is range:
                    return ranges.count(self.c, list(map(self.evaluate, iterable.args)))
            self.c.refuse("a `for` loop must be over a `range`")

    def _loop(self, statement: ast.For | ast.While) -> None:
        c, graph, liveness = self.c, self.c.graph, self.syntax.liveness
        assigned = liveness.names(statement, assigned=True)
        carried = sorted(assigned & liveness.live_after_iteration[statement])
        first = {name: self.variables.get(name, UNBOUND) for name in carried}
        first |= {name: self.variables[name] for name in (STOPPED, RETURNED, RESULT)}
        # The loop's other variables are never read before they are assigned again.
        outer = {k: v for k, v in self.variables.items() if k not in assigned}

        def enter(heads: Variables) -> None:
            self.variables = outer | heads
            self.clear_flags()

        def execute_body(loop: Node) -> Variables:
            self.execute_block(statement.body)
            loop.operands.append(self.flag(STOPPED).node)
            return {name: self.variables.get(name, UNBOUND) for name in first}

        def iterate_while(loop: Node, heads: Variables) -> Variables:
            assert isinstance(statement, ast.While)
            enter(heads)
            with c.inside(loop.blocks[0]):
                condition = self.test(statement.test)
            loop.operands.append(condition.node)
            with c.inside(loop.blocks[1], condition.if_true):
                return execute_body(loop)

        def iterate_for(loop: Node, heads: Variables) -> Variables:
            assert isinstance(statement, ast.For)
            enter(heads)
            with c.inside(loop.blocks[0], [counting.span]):
                counter = graph.add_member(Form.COUNTER, INT.type, loop)
                self.assign(statement.target, counting.find_element(counter))
                return execute_body(loop)

        if isinstance(statement, ast.While):
            ends = c.loop(
                lambda: graph.create_construct(Form.WHILE, 2),
                Poly.of(2**64),
                None,
                first,
                iterate_while,
            )
        else:
            counting = self._count(statement.iter)
            ends = c.loop(
                lambda: graph.create_construct(Form.FOR, 1, *counting.bounds),
                counting.span,
                graph.apply(Op.LT, *counting.bounds[:2]),
                first,
                iterate_for,
            )
        self.variables = outer | ends

        def after_break() -> None:
            self.variables |= dict.fromkeys(FLAGS, ends[RETURNED])

        def after_last_iteration() -> None:
            self.clear_flags()
            self.execute_block(statement.orelse)

        if statement.orelse:
            self.branch(self.flag(STOPPED), after_break, after_last_iteration)
        else:
            after_break()
