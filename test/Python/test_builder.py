"""The Builder's Python face. What its programs mean is tested from C++."""

import inspect
import math

import multiramp as mr
import numpy as np
import pytest
from multiramp import ops
from reference import assert_same

jit = mr.JIT()
ramp = np.arange(-5, 32, dtype=np.int32)


def line():
    return inspect.currentframe().f_back.f_lineno


@pytest.mark.parametrize("device", ["cpu", "vulkan"])
def test_product(device):
    b = mr.Builder("product", "fast")
    x, y, z = (
        b.input(mr.f32, 2),
        b.input(np.float32, [None, 19]),
        b.output("float32", 2),
    )
    with b.parallel(*z.shape, lanes=(2, 8)) as (i, j), b.loop(x.shape[1]) as k:
        z[i, j] += np.float32(2) * x[i, k] * y[k, j]
    first, second = np.arange(35, dtype="f").reshape(5, 7), np.ones((7, 19), "f")
    result = np.zeros((5, 19), "f")
    jit.compile(b, device)(first, second, result)
    assert_same(result, 2 * first @ second)


def test_operators():
    def compute(x):
        return [x // 3, x % -4, 7 - x, -x * abs(x), ~x ^ 5, x << 2, 99 >> (x & 3), x**2]

    b = mr.Builder("operators")
    x, y = b.input(mr.i32, 1), b.output(mr.i32, 2)
    with b.loop(x.shape[0]) as i:
        is_small = (x[i] > 0) & ~(x[i] >= 9) | (x[i] == -3)
        for row, value in enumerate([*compute(x[i]), ops.select(is_small, x[i], 0)]):
            y[row, i] = value
    result = np.zeros((9, len(ramp)), np.int32)
    jit.compile(b)(ramp, result)
    small = np.where((ramp > 0) & (ramp < 9) | (ramp == -3), ramp, 0)
    assert_same(result, np.stack([*compute(ramp), small]))


def test_every_operation_has_an_operator_or_a_function():
    operators = (
        "NEG ABS NOT ADD SUB MUL FLOOR_DIV MOD AND OR XOR SHL SHR EQ NE LT LE GT GE POW"
    )
    functions = {name.upper() for name in vars(ops)} | {"MIN", "MAX"}
    assert set(mr.Op.__members__) - functions == {*operators.split(), "ASSIGN"}


def test_functions_of_ops():
    b = mr.Builder("functions")
    x = b.scalar(mr.f64)
    small = x.cast(mr.i32)
    b.result(ops.atan2(x, 2), ops.div(-small, 7), small.cast(mr.u8, saturate=True))
    b.result(x.bitcast(mr.u64), ops.is_nan(x), x.cast(mr.f16), x.cast(mr.bf16))
    angle, *others = jit.compile(b)(300.5)
    assert angle == pytest.approx(math.atan2(300.5, 2))
    assert others == [-42, 255, np.float64(300.5).view(np.uint64), False, 300.5, 300.0]


def test_control_flow():
    b = mr.Builder("collatz")
    n, steps, odd = b.variable(b.scalar(mr.i64)), b.variable(0), b.variable(0, mr.u8)
    with b.loop_while(lambda: n != 1):
        steps += 1
        with b.when(n % 2 == 0):
            n //= 2
            with b.when(steps > 200):
                b.break_loop()
        with b.otherwise():
            n.value = 3 * n + 1
            odd += 1
    with b.loop(9, 0, -2) as i:
        with b.when(i == 5):
            b.continue_loop()
        steps.value = steps * 10 + i.cast(mr.i64)
    b.result(steps, odd)
    assert jit.compile(b)(27) == (1119731, 41)


def test_reductions():
    def better(x, y):
        wins = (x[0] > y[0]) | (x[0] == y[0]) & (x[1] < y[1])
        return [ops.select(wins, *pair) for pair in zip(x, y, strict=True)]

    b = mr.Builder("reductions")
    x, bins = b.input(mr.i32, 1), b.output(mr.i32, 1)
    total, least, most, best = (b.variable(0, mr.i32) for _ in range(4))
    where = b.variable(0, mr.index)
    with b.parallel((1, x.shape[0])) as i:
        total += x[i]
        b.reduce(least, mr.Op.MIN, x[i])
        b.reduce(most, ops.maximum, x[i])
        b.reduce_jointly([best, where], better, [x[i] % 9, i])
        b.atomic(bins, x[i] & 1, mr.Op.ADD, 1)
    b.result(total, least, most, where, b.compare_and_swap(bins, 2, 0, 7))
    counts = np.zeros(3, np.int32)
    assert jit.compile(b)(ramp, counts) == (ramp[1:].sum(), -4, 31, 4, 0)
    assert counts.tolist() == [18, 18, 7]


def test_views_tables_functions_and_array_results():
    f = mr.Builder.function("weigh")
    row, weights = f.input(mr.i32, 1), f.table(np.array([1, 10, 100], np.int32))
    total = f.variable(0, mr.i32)
    with f.loop(row.shape[0]) as i:
        total += row[i] * weights[i % 3]
    f.result(total)

    b = mr.Builder("caller")
    m = b.input(mr.i32, 1).reshape(4, 9)
    views = [m[1], m[:, -2], m[2, 7:1:-2], m.transpose()[3, ::-1], m[1:3, 2:][0]]
    sums = b.scratch(mr.i32, len(views))
    for n, view in enumerate(views):
        sums[n] = b.call(f, view)
    b.result(sums, m.reinterpret(mr.u8)[0, 0])
    got, byte = jit.compile(b)(ramp[:36])
    m = ramp[:36].reshape(4, 9)
    views = [m[1], m[:, -2], m[2, 7:1:-2], m.T[3, ::-1], m[1:3, 2:][0]]
    assert got.read().tolist() == [v @ np.resize([1, 10, 100], len(v)) for v in views]
    assert byte == 251


@pytest.mark.parametrize("device", ["cpu", "vulkan"])
def test_hand_scheduled_kernel(device):
    b = mr.Builder.hand_scheduled("reverse", group_size=8)
    x, shared = b.output(mr.i32, 1), b.local(mr.i32, 8)
    i, lane = b.query(mr.Query.GLOBAL_ID), b.query(mr.Query.LOCAL_ID)
    shared[lane] = x[i]
    b.barrier()
    x[i] = shared[7 - lane]
    kernel, data = jit.compile(b, device), ramp[:32].copy()
    queue = kernel.device.create_queue()
    queue.launch(kernel, data, items=32)
    queue.launch(kernel, data, groups=(1,), group_size=kernel.recommend_group_size(8))
    assert_same(data[8:], ramp[8:32].reshape(3, 8)[:, ::-1].ravel())
    assert_same(data[:8], ramp[:8])


def test_float_mode_is_for_a_block():
    b = mr.Builder("modes")
    x = b.scalar(mr.f32)
    with b.float_mode("contract"):
        square = x * x
    b.result(square + x)
    assert str(b.finish()).count("fastmath<contract>") == 1


def test_print(capfd):
    b = mr.Builder("prints")
    b.print("n = {}", b.scalar(mr.i32))
    jit.compile(b)(7)
    assert capfd.readouterr().err == "n = 7\n"


def test_locations():
    b = mr.Builder("located")
    x, n = b.input(mr.i32, 1, "x"), b.scalar(mr.index)
    with b.at("program.dsl", 7, 3):
        b.assert_that(n != 0, "n is zero")
    with b.loop(n, lanes=4) as i:
        b.reduce(b.variable(x[i]), mr.Op.ADD, 1)
    access = line() - 1
    kernel = jit.compile(b)
    with pytest.raises(mr.Error, match="n is zero") as caught:
        kernel(ramp, 0)
    assert caught.value.location == ("program.dsl", 7, 3)
    with pytest.raises(mr.Error, match="out of bounds") as caught:
        kernel(ramp, 99)
    assert caught.value.location == (__file__, access, 0)


@pytest.mark.parametrize(
    ("misuse", "advice"),
    [
        (lambda b, x: 1 if x[0] > 0 else 2, r"with b\.when"),
        (lambda b, x: x[0] > 0 and x[1] > 0, "`&`"),
        (lambda b, x: max(x[0], x[1]), r"ops\.maximum"),
        (lambda b, x: range(x.shape[0]), r"with b\.loop\(n\) as i"),
        (lambda b, x: math.sqrt(x[0]), r"multiramp\.ops"),
        (lambda b, x: len(x), r"shape\[0\]"),
        (lambda b, x: sum(x), r"with b\.loop"),
        (lambda b, x: x[0] / 2, "`//`"),
        (lambda b, x: x[0] + x.shape[0], "use a cast"),
        (lambda b, x: x[0] + 0.5, "does not fit"),
        (lambda b, x: x[0] + 2**70, "64 bits"),
        (lambda b, x: x["0"], "a value or a number"),
        (lambda b, x: ops.sqrt(2.0), "traced"),
        (lambda b, x: b.otherwise().__enter__(), "directly after"),
        (lambda b, x: b.loop_while(x[0] > 0).__enter__(), "lambda"),
    ],
)
def test_a_misuse_says_what_to_write(misuse, advice):
    b = mr.Builder("misused")
    with pytest.raises(mr.Error, match=advice) as caught:
        misuse(b, b.input(mr.i32, 1))
    assert caught.value.location[:2] == (__file__, misuse.__code__.co_firstlineno)


def carry_a_value(b, x):
    total = x[0]
    with b.loop(9) as i:
        total = total + x[i]
        x[i] = total


def carry_a_literal(b, x):
    total = 0
    with b.loop(9) as i:
        total += x[i]
        x[i] = total


def assign_in_a_branch(b, x):
    total = x[0]
    with b.when(total < 0):
        total = 0
    x[0] = total


@pytest.mark.parametrize("record", [carry_a_value, carry_a_literal, assign_in_a_branch])
def test_assigning_a_python_name_in_a_block_is_refused(record):
    b = mr.Builder("assigns")
    with pytest.raises(mr.Error, match=r"total = b\.variable"):
        record(b, b.output(mr.i32, 1))
    with pytest.raises(mr.Error, match="is assigned in this block"):
        jit.compile(b)
