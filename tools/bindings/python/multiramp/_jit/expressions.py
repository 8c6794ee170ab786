"""Translates the expressions of one call of a function."""

from __future__ import annotations

import abc
import ast
import types
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from multiramp._error import SourceLocation
from multiramp._jit import arrays, library
from multiramp._jit.context import Context, Variables
from multiramp._jit.conversions import truth
from multiramp._jit.inputs import Inputs
from multiramp._jit.joins import make_number
from multiramp._jit.kinds import BOOL
from multiramp._jit.operators import OPERATORS, apply_operator
from multiramp._jit.values import (
    UNBOUND,
    Array,
    Invalid,
    Mixed,
    Number,
    Static,
    Value,
    describe,
)


class ExpressionTranslator(abc.ABC):
    def __init__(
        self, c: Context, inputs: Inputs, function: types.FunctionType
    ) -> None:
        self.c = c
        self.inputs = inputs
        self.function = function
        self.code = function.__code__
        self.variables: Variables = {}

    @abc.abstractmethod
    def call_function(
        self, callee: object, arguments: list[Value], keywords: Variables
    ) -> Value:
        """Calls anything that the library does not know."""

    @contextmanager
    def at(self, node: ast.expr | ast.stmt) -> Iterator[None]:
        graph = self.c.graph
        outer = graph.location
        graph.location = SourceLocation(
            self.code.co_filename, node.lineno, node.col_offset + 1
        )
        try:
            yield
        finally:
            graph.location = outer

    def evaluate(self, node: ast.expr) -> Value:
        with self.at(node):
            return self._evaluate(node)

    def _evaluate(self, node: ast.expr) -> Value:
        c = self.c
        match node:
            case ast.Constant(value):
                return self.inputs.wrap("a constant", value)
            case ast.Name(name):
                return self.read(name)
            case ast.Tuple(elements):
                return tuple(map(self.evaluate, elements))
            case ast.BinOp(left, op, right) if type(op) in OPERATORS:
                operands = self.evaluate(left), self.evaluate(right)
                return apply_operator(c, OPERATORS[type(op)], *operands)
            case ast.UnaryOp(ast.Not()):
                return self.test(node)
            case ast.UnaryOp(op, operand):
                return apply_operator(c, OPERATORS[type(op)], self.evaluate(operand))
            case ast.BoolOp(op, operands):
                steps = [partial(self.evaluate, one) for one in operands]
                return self._short_circuit(isinstance(op, ast.And), steps)
            case ast.Compare():
                return self._short_circuit(True, self._comparisons(node))
            case ast.IfExp(test, then, otherwise):
                return c.choose(
                    self.test(test),
                    lambda: self.evaluate(then),
                    lambda: self.evaluate(otherwise),
                )
            case ast.Attribute(owner, name):
                return c.dispatch(
                    lambda v: self._get_attribute(v, name), self.evaluate(owner)
                )
            case ast.Subscript(container, ast.Slice() as bounds):
                return self._slice(self.evaluate(container), bounds)
            case ast.Subscript(container, subscript):
                return arrays.get_item(
                    c, self.evaluate(container), self.evaluate(subscript)
                )
            case ast.Call():
                return self._call(node)
            case ast.Slice():
                c.refuse("a slice of an array is not supported; write a loop")
        c.refuse(f"`{ast.unparse(node)}` is outside the Python that jit supports")

    def is_local(self, name: str) -> bool:
        return name in self.code.co_varnames or name in self.code.co_cellvars

    def read(self, name: str) -> Value:
        if self.is_local(name):
            return self.check_valid(f"'{name}'", self.variables.get(name, UNBOUND))
        if name in self.code.co_freevars:
            assert self.function.__closure__
            cell = self.function.__closure__[self.code.co_freevars.index(name)]
            found = self.inputs.look_up(cell, "cell_contents", True, label=name)
        else:
            found = self.inputs.look_up(self.function.__globals__, name, False)
            if found is None:
                # mypy knows this attribute, but drops it from its cache.
                builtins = self.function.__builtins__  # type: ignore[attr-defined, unused-ignore]
                found = self.inputs.look_up(builtins, name, False)
        if found is None:
            self.c.refuse(f"the name '{name}' is not defined")
        return found

    def check_valid(self, subject: str, value: Value) -> Value:
        """Fails the call in the cases in which a variable holds nothing usable."""
        if isinstance(value, Invalid):
            self.c.refuse(f"{subject} {value.reason}")
        if not isinstance(value, Mixed):
            return value
        cases = {}
        for key, (guard, case) in value.cases.items():
            if case == UNBOUND:
                self.c.forbid(guard, f"{subject} {UNBOUND.reason}")
            else:
                cases[key] = guard, self.check_valid(subject, case)
        if len(cases) == len(value.cases):
            return value
        return Mixed(cases, value.covers) if len(cases) != 1 else cases.popitem()[1][1]

    def test(self, node: ast.expr) -> Number:
        """The truth of an expression, with the facts that follow from it."""
        with self.at(node):
            match node:
                case ast.UnaryOp(ast.Not(), operand):
                    return self._test_not(operand)
                case ast.BoolOp(ast.And(), operands):
                    return self._test_all([partial(self.test, one) for one in operands])
                case ast.BoolOp(ast.Or(), operands):
                    fail = [partial(self._test_not, one) for one in operands]
                    return self.negate(self._test_all(fail))
                case ast.Compare():
                    return self._test_all(self._comparisons(node))
            return truth(self.c, self.evaluate(node))

    def _test_not(self, node: ast.expr) -> Number:
        return self.negate(self.test(node))

    def negate(self, condition: Number) -> Number:
        if condition.constant is not None:
            return self.c.constant(not condition.constant)
        negated = make_number(BOOL, self.c.graph.invert(condition.node))
        return replace(negated, if_true=condition.if_false, if_false=condition.if_true)

    def _test_all(self, steps: Sequence[Callable[[], Value]]) -> Number:
        c = self.c
        first = truth(c, steps[0]())
        if len(steps) == 1:
            return first
        facts = list(first.if_true)

        def rest() -> Number:
            others = self._test_all(steps[1:])
            facts.extend(others.if_true)
            return others

        both = truth(c, c.choose(first, rest, lambda: c.constant(False)))
        return replace(both, if_true=facts, if_false=())

    def _short_circuit(
        self, is_and: bool, steps: Sequence[Callable[[], Value]]
    ) -> Value:
        first = steps[0]()
        if len(steps) == 1:
            return first
        goes_on = truth(self.c, first) if is_and else self.negate(truth(self.c, first))
        return self.c.choose(
            goes_on, lambda: self._short_circuit(is_and, steps[1:]), lambda: first
        )

    def _comparisons(self, node: ast.Compare) -> list[Callable[[], Value]]:
        """The steps of `a < b < c`, which must be taken in order."""
        operands = [self.evaluate(node.left)]

        def compare(op: ast.cmpop, right: ast.expr) -> Value:
            operands.append(self.evaluate(right))
            if isinstance(op, ast.Is | ast.IsNot):
                return self._is_none(isinstance(op, ast.Is), *operands[-2:])
            if type(op) not in OPERATORS:
                self.c.refuse("the operator `in` is not supported")
            return self._compare(op, *operands[-2:])

        pairs = zip(node.ops, node.comparators, strict=True)
        return [partial(compare, op, right) for op, right in pairs]

    def _compare(self, op: ast.cmpop, x: Value, y: Value) -> Value:
        are_tuples = isinstance(x, tuple) and isinstance(y, tuple)
        if not are_tuples or not isinstance(op, ast.Eq | ast.NotEq):
            return apply_operator(self.c, OPERATORS[type(op)], x, y)
        assert isinstance(x, tuple) and isinstance(y, tuple)
        steps: list[Callable[[], Value]] = [lambda: self.c.constant(len(x) == len(y))]
        for pair in zip(x, y, strict=False):
            # Python takes an element as equal to itself, even if it is NaN.
            if any(not isinstance(v, Number) or v.kind.is_float for v in pair):
                self.c.refuse("only tuples of integers can be compared")
            steps.append(partial(self._compare, ast.Eq(), *pair))
        are_equal = self._test_all(steps)
        return are_equal if isinstance(op, ast.Eq) else self.negate(are_equal)

    def _is_none(self, wanted: bool, x: Value, y: Value) -> Value:
        if not isinstance(y, Static) or y.object is not None:
            self.c.refuse("`is` is supported only as `is None`")
        return self.c.dispatch(
            lambda v: self.c.constant(
                (isinstance(v, Static) and v.object is None) == wanted
            ),
            x,
        )

    def _get_attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Array):
            return arrays.get_attribute(self.c, owner, name)
        if not isinstance(owner, Static):
            self.c.refuse(f"the attribute {name} of {describe(owner)} is not supported")
        found = self.inputs.look_up(owner.object, name, is_attribute=True)
        if found is None:
            self.c.refuse(f"{describe(owner)} has no attribute {name}")
        return found

    def _slice(self, container: Value, bounds: ast.Slice) -> Value:
        if not isinstance(container, tuple):
            self.c.refuse("a slice of an array is not supported; write a loop")
        ends = []
        for end in bounds.lower, bounds.upper, bounds.step:
            value = self.evaluate(end) if end else None
            if value and (not isinstance(value, Number) or value.constant is None):
                self.c.refuse("a slice of a tuple needs constant bounds")
            ends.append(value.constant if isinstance(value, Number) else None)
        try:
            return container[slice(*ends)]
        except (TypeError, ValueError) as error:
            self.c.refuse(str(error))

    def _call(self, node: ast.Call) -> Value:
        callee = self.evaluate(node.func)
        arguments = list(map(self.evaluate, node.args))
        keywords = {}
        for keyword in node.keywords:
            if keyword.arg is None:
                self.c.refuse("`**` in a call is not supported")
            keywords[keyword.arg] = self.evaluate(keyword.value)

        def call(case: Value) -> Value:
            if not isinstance(case, Static):
                self.c.refuse(f"{describe(case)} cannot be called")
            if library.is_known(case.object):
                return library.call(self.c, case.object, arguments, keywords)
            return self.call_function(case.object, arguments, keywords)

        return self.c.dispatch(call, callee)
