"""Elements, shapes and new arrays."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from multiramp._jit import integers
from multiramp._jit.context import Context
from multiramp._jit.conversions import as_number, convert_for_store, to_index
from multiramp._jit.graph import Form, Node
from multiramp._jit.joins import make_number
from multiramp._jit.kinds import INT, Kind
from multiramp._jit.values import NOTHING, Array, Number, Static, Value, describe
from multiramp._native import Op


def use_array(c: Context, value: Value) -> Array:
    if not isinstance(value, Array):
        c.refuse(f"an array is needed here, and not {describe(value)}")
    if not c.graph.is_visible(value.node):
        c.graph.hoist(value.node)
    return value


def _to_subscript(c: Context, value: Value) -> Number:
    def convert(case: Value) -> Number:
        if isinstance(case, Number) and case.kind.is_bool:
            c.refuse("a subscript must be an integer; NumPy takes a bool as a mask")
        return to_index(c, case, "a subscript")

    return as_number(c, c.dispatch(convert, value))


def _wrap(c: Context, index: Number, size: Number) -> Node:
    """Counts a negative subscript from the end. The result may be out of bounds."""
    if index.poly.low >= 0:
        return index.node
    from_end = c.graph.apply(Op.ADD, index.node, size.node)
    if index.poly.high < 0:
        return from_end
    node = c.graph.select(c.graph.apply(Op.GE, index.node, 0), index.node, from_end)
    node.claim = c.claim(index.poly)
    return node


def _wrap_and_check(c: Context, index: Number, size: Number) -> Node:
    apply, node = c.graph.apply, _wrap(c, index, size)
    fits = apply(Op.AND, apply(Op.GE, node, 0), apply(Op.LT, node, size.node))
    ends = index.poly + size.poly, size.poly - 1 - index.poly
    c.require(fits, "a subscript is out of bounds", *ends)
    return node


def _select(c: Context, array: Array, subscript: Value) -> Array:
    given = subscript if isinstance(subscript, tuple) else (subscript,)
    if len(given) > len(array.sizes):
        c.refuse(f"an array of rank {len(array.sizes)} has {len(given)} subscripts")
    # The compiler checks each access, but a row need not be followed by one.
    wrap = _wrap if len(given) == len(array.sizes) else _wrap_and_check
    pairs = zip(given, array.sizes, strict=False)
    nodes = [wrap(c, _to_subscript(c, one), size) for one, size in pairs]
    subscripts = (*array.subscripts, *nodes)
    return replace(array, sizes=array.sizes[len(given) :], subscripts=subscripts)


def _get_from_tuple(c: Context, items: tuple[Value, ...], subscript: Value) -> Value:
    index, count = to_index(c, subscript, "a subscript"), len(items)
    if index.constant is not None and -count <= index.constant < count:
        return items[int(index.constant)]
    node = _wrap_and_check(c, index, c.constant(count))
    result: Value = items[0] if items else NOTHING
    for position in range(1, count):
        result = c.select(c.graph.apply(Op.EQ, node, position), items[position], result)
    return result


def get_item(c: Context, container: Value, subscript: Value) -> Value:
    def get(case: Value) -> Value:
        if isinstance(case, tuple):
            return _get_from_tuple(c, case, subscript)
        part = _select(c, use_array(c, case), subscript)
        if part.sizes:
            return part
        node = c.graph.add(Form.LOAD, part.kind.type, part.node, *part.subscripts)
        return make_number(part.kind, node)

    return c.dispatch(get, container)


def _store(c: Context, element: Array, value: Number) -> None:
    if element.node.op is Form.PARAMETER:
        element.node.data.is_written = True
    operands = element.node, *element.subscripts, value.node
    c.graph.add(Form.STORE, element.kind.type, *operands)


def set_item(c: Context, container: Value, subscript: Value, value: Value) -> None:
    def store(case: Value) -> Value:
        element = _select(c, use_array(c, case), subscript)
        if element.sizes:
            c.refuse("only a single element can be assigned; write a loop")
        if element.is_read_only:
            c.refuse(f"the array '{element.node.data.name}' is read-only")
        _store(c, element, convert_for_store(c, value, element.kind))
        return Static(None)

    c.dispatch(store, container)


def get_attribute(c: Context, array: Array, name: str) -> Value:
    use_array(c, array)
    if name == "shape":
        return array.sizes
    if name == "ndim":
        return c.constant(len(array.sizes))
    if name == "dtype":
        return Static(np.dtype(array.kind.cls))
    if name != "size":
        c.refuse(f"of an array only shape, ndim, size and dtype are known, not {name}")
    size = c.constant(1)
    for one in array.sizes:
        size = integers.multiply(c, size, one)
    return size


def _for_each_element(c: Context, part: Array, visit: Callable[[Array], None]) -> None:
    if not part.sizes:
        return visit(part)
    graph, size = c.graph, part.sizes[0]
    bounds = graph.constant(INT.type, 0), size.node, graph.constant(INT.type, 1)
    loop = graph.create_construct(Form.FOR, 1, *bounds, graph.false)
    with graph.inside(loop.blocks[0]):
        subscripts = *part.subscripts, graph.add_member(Form.COUNTER, INT.type, loop)
        row = replace(part, sizes=part.sizes[1:], subscripts=subscripts)
        _for_each_element(c, row, visit)
    graph.block.nodes.append(loop)


def allocate(c: Context, shape: Value, kind: Kind, fill: Value | None = None) -> Array:
    """An array of zeros, unless `fill` is given."""
    given = shape if isinstance(shape, tuple) else (shape,)
    sizes = tuple(to_index(c, size, "a size") for size in given)
    for size in sizes:
        c.require(c.graph.apply(Op.GE, size.node, 0), "a size is negative", size.poly)
    node = c.graph.add(Form.ALLOCATE, kind.type, *(size.node for size in sizes))
    array = Array(node, kind, sizes)
    if fill is not None:
        number = convert_for_store(c, fill, kind)
        _for_each_element(c, array, lambda element: _store(c, element, number))
    return array
