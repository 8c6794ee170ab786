"""The statements, the arrays and the errors of `jit`."""

import gc
import math
import pickle
import subprocess
import sys
import threading
import types
import weakref

import multiramp as mr
import numpy as np
import pytest
from reference import assert_same, check, compare


@mr.jit(fastmath=True)
def product(a, b, c):
    for i in range(a.shape[0]):
        for j in range(b.shape[1]):
            for k in range(a.shape[1]):
                c[i, j] += a[i, k] * b[k, j]


def matrices(rows, inner, columns, dtype=np.float32):
    random = np.random.default_rng(rows)
    shapes = (rows, inner), (inner, columns), (rows, columns)
    return [random.integers(-4, 5, shape).astype(dtype) for shape in shapes]


@pytest.mark.parametrize("device", ["cpu", "vulkan"])
def test_one_compilation_serves_all_sizes(device):
    function = mr.jit(product, fastmath=True, device=device)
    for sizes in [(0, 3, 2), (1, 1, 1), (13, 7, 67), (70, 33, 5), (4, 0, 4)]:
        a, b, c = matrices(*sizes)
        expected = c + a @ b
        function(a, b, c)
        assert_same(c, expected)
    assert function.variant_count == 1


def test_explain_shows_the_schedule_and_runs_nothing():
    a, b, c = matrices(9, 9, 9)
    before = c.copy()
    text = product.explain(a, b, c)
    assert "lanes" in text and f"{__file__}:" in text
    assert_same(c, before)


@pytest.mark.parametrize(
    "view",
    [
        np.transpose,
        lambda x: x[::-1],
        lambda x: x[:, ::-1],
        lambda x: x[1:, 1:],
        lambda x: x[::2, ::2],
    ],
)
def test_layouts(view):
    a, b, c = map(view, matrices(10, 10, 10, np.int32))
    expected = c + a @ b
    product(a, b, c)
    assert_same(c, expected)


def test_overlap_is_decided_for_each_call():
    @mr.jit
    def shift(x, y):
        for i in range(len(x)):
            y[i] = x[i] + 1

    for first, second in [(0, 100), (0, 1), (0, 100), (1, 0), (5, 5), (0, 99)]:
        ours, theirs = np.arange(200), np.arange(200)
        shift(ours[first:][:100], ours[second:][:100])
        shift.__wrapped__(theirs[first:][:100], theirs[second:][:100])
        assert_same(ours, theirs)
    assert shift.variant_count == 2
    assert "noalias" in str(shift.source(np.arange(3), np.arange(3)))


def test_an_assumption_about_a_subscript_is_tested_at_each_call():
    def gather(x, y, step, first):
        for i in range(len(y)):
            y[i] = x[i * step + first]

    x, y = np.arange(40.0), np.zeros(9)
    pairs = [(2, 3), (1, -4), (-2, 30), (-2, 3), (9, 0), (2**62, 0), (0, -41), (3, 1)]
    compiled = check(gather, *((x, y, *pair) for pair in pairs))
    # The usual call pays for neither negative subscripts nor overflow.
    text = str(compiled.source(x, y, 2, 3))
    assert "select" not in text and "assert" not in text


def test_idioms_need_no_checks():
    def idioms(x, y):
        n, count = len(x), 0
        for i in range(n):
            y[n - 1 - i] = x[max(i - 1, 0)] + x[i // 2] + x[(i + 1) % n] + x[-1]
            if i != 0:
                y[i] += x[i - 1]
            for j in range(i - 1, -1, -1):
                if x[j] > 0:
                    y[i - j - 1] += 1
                    count += 1
        return count

    x = np.arange(-3, 20)
    text = str(check(idioms, (x, x.copy()), (x[:0], x[:0])).source(x, x.copy()))
    assert "assert" not in text and "cmpi sge" not in text


def test_a_count_that_overflows_fails():
    @mr.jit
    def total(x):
        s = 0
        for i in range(len(x)):
            s += int(x[i])
        return s

    assert total(np.full(100, 2**31 - 1, np.int32)) == 100 * (2**31 - 1)
    assert "assert" not in str(total.source(np.zeros(1, np.int32)))
    with pytest.raises(mr.Error, match="overflows 64 bits"):
        total(np.full(3, 2**62))


@pytest.mark.parametrize("dtype", [np.float32, np.int8, np.float64, np.bool_])
def test_a_variable_takes_the_types_that_python_gives_it(dtype):
    def statistics(x):
        total, largest = 0, -math.inf
        for i in range(len(x)):
            total += x[i]
            largest = max(largest, x[i])
        return total, total * 0.1, largest

    x = (np.arange(90) * 1.1).astype(dtype)
    check(statistics, (x,), (x[:0],), (x[:1],))


def test_a_sum_that_starts_as_a_python_number_gets_lanes():
    @mr.jit(fastmath=True)
    def total(x):
        s = 0
        for i in range(len(x)):
            s += x[i]
        return s

    assert "lanes" in total.explain(np.ones(99, np.float32))


def test_jumps():
    def search(m, key):
        for i in range(m.shape[0]):
            if m[i, 0] < 0:
                continue
            j = 0
            while True:
                if m[i, j] == key:
                    return i, j
                j += 1
                if j == m.shape[1]:
                    break
            if i > key:
                break
        else:
            return None
        return -1.0

    m = np.arange(-7, 35).reshape(6, 7)
    check(search, *((m, key) for key in (-3, 0, 20, 34, 99)))


def test_tuples():
    def choose(m, n):
        assert m.shape[::-1] != (0, n)
        (first, (second,)), x = (m.shape[n], (m.ndim,)), (1, 2.5, m[0][n])[n - 1]
        return first, second, x, math.sqrt(x * x + abs(x)), min(m.shape)

    check(choose, *((np.ones((2, 3), "f"), n) for n in range(-4, 4)))


def test_ranges():
    def visit(start, stop, step):
        total, i = 0, None
        for i in range(start, stop, step):
            total = total * 3 + i % 7
        return total, i

    ends = [(0, 9), (9, 0), (-4, 5), (3, 3), (2**63 - 5, 2**63 - 1)]
    check(visit, *((*pair, step) for pair in ends for step in (1, 4, -1, -4, 0)))


def test_new_arrays():
    def table(x, flag):
        if len(x) == 0:
            return np.ones(1, np.int8)
        rows = np.zeros((len(x) - 1, 2), dtype=x.dtype)
        for i in range(len(rows)):
            scratch = np.ones_like(x)
            scratch[i] += x[i]
            row = rows[i]
            row[0], rows[i][-1] = scratch[i], scratch[i + 1] + rows.size
        return (rows, x) if flag else (x, rows)

    x = np.arange(5, dtype=np.float32)
    compiled = check(table, (x, True), (x, False), (x[:0], True), (x[:1], True))
    rows, same = compiled(x, True)
    assert same is x and rows.flags.writeable


def test_arrays_can_be_swapped():
    def smooth(a, b, steps):
        for _ in range(steps):
            for i in range(len(a)):
                b[i] = a[i - 1] + a[i]
            a, b = b, a
        return a

    check(smooth, *((np.arange(33), np.zeros(33, int), n) for n in range(4)))


def test_calls():
    @mr.jit
    def clamp(x, low=0, *, high=1.5):
        if x < low:
            return low
        return min(x, high)

    def pair(x, i):
        return clamp(x[i]), clamp(high=2, x=x[i])

    def both(x, y, scale=2):
        for i in range(len(x)):
            first, second = pair(x, i)
            y[i] = first + scale * second

    x = np.linspace(-1, 3, 20, dtype=np.float32)
    compiled = check(both, (x, x.copy()), (x, x.copy(), 0.5))
    assert clamp(9, high=3) == 3 and clamp(x=-1) == 0
    with pytest.raises(TypeError, match=r"both.*missing"):
        compiled(x)


def test_globals_are_never_stale(load):
    module = load("""
        import types
        import numpy as np
        SCALE, AXIS, WEIGHTS = 2, 0, np.ones(3)
        settings = types.SimpleNamespace(offset=1.0)
        def helper(x, by=1):
            return x + by
        def f(m):
            size = m.shape[AXIS:][0] * SCALE
            return abs(helper(size)) * WEIGHTS[-1] + settings.offset
    """)
    compiled, m = mr.jit(module.f), np.zeros((2, 5))
    for change in [
        "pass",
        "SCALE = 3",
        "SCALE = -2.5",
        "WEIGHTS[-1] = 4",
        "WEIGHTS = np.arange(9, dtype=np.float32)",
        "settings.offset = 7",
        "helper.__defaults__ = (5,)",
        "abs = np.square",
        "helper = np.negative",
        "AXIS = 1",
    ]:
        exec(change, vars(module))
        assert compare(compiled, m), change
    del module.SCALE
    with pytest.raises(mr.Error, match=r"py:8:.*'SCALE' is not defined"):
        compiled(m)


def test_a_number_that_keeps_changing_is_not_compiled_again():
    @mr.jit
    def scale(x):
        return x * factor

    for factor in np.linspace(1, 2, 20).tolist():
        assert scale(3) == 3 * factor
    assert scale.variant_count == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x[n] = 1", "out of bounds"),
        ("y = x[-n - 1]", "out of bounds"),
        ("y = m[n]", "out of bounds"),
        ("y = n // (n - 3)", "division by zero"),
        ("y = math.sqrt(-n)", "math.sqrt is outside its domain"),
        ("y = np.zeros(-n)", "a size is negative"),
        ("y = y + 1", "'y' is used before it is assigned"),
        ("assert n < 3, 'too long'", "too long"),
        ("if n: raise ValueError('no')", "ValueError.'no'."),
        ("x[0.5] = 1", "must be an integer"),
        ("x[True] = 1", "mask"),
        ("x[0, 0] = 1", "rank 1 has 2 subscripts"),
        ("x[1:] = 0", "slice"),
        ("m[0] = 0", "single element"),
        ("x += 1", "a number is needed here, and not an array"),
        ("y = [n]", "outside the Python"),
        ("y = x.sum()", "shape, ndim, size and dtype"),
        ("y = np.sum(x)", r"cannot call sum\(\)"),
        ("y = round(n, 2)", r"this form of round\(\)"),
        ("y = 1j", "complex"),
        ("y = f(x, m, n)", "recursive"),
        ("for y in x: pass", "over a `range`"),
        ("global g", "outside the Python"),
    ],
)
def test_errors_name_the_line(load, line, message):
    module = load(f"import math\nimport numpy as np\ndef f(x, m, n):\n    {line}\n")
    with pytest.raises(mr.Error, match=message) as caught:
        mr.jit(module.f)(np.zeros(3), np.zeros((2, 2)), 3)
    assert caught.value.location[:2] == (module.__file__, 4)
    assert str(caught.value).startswith(f"{module.__file__}:4:")


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ([1.0], "'x' is a list"),
        (None, "'x' is a NoneType"),
        (2**63, "more than 64 bits"),
        (np.zeros(2, complex), "unsupported type complex128"),
        (np.zeros(2, ">f4"), "unsupported type >f4"),
        (np.ma.zeros(2), "masked"),
        (np.zeros(17, np.uint8)[1:].view(np.float64), "not aligned"),
        (np.broadcast_to(1.0, 2), "'x' is read-only"),
    ],
)
def test_bad_arguments(argument, message):
    @mr.jit
    def clear(x):
        x[0] = 0

    clear(np.ones(2))
    with pytest.raises(mr.Error, match=message):
        clear(argument)


def test_an_array_cannot_outlive_its_iteration():
    @mr.jit
    def last(n):
        for i in range(n):
            row = np.zeros(i + 1)
        return row[0]

    with pytest.raises(mr.Error, match="cannot outlive"):
        last(2)


def test_the_source_must_be_that_of_the_function(load):
    module = load(
        "def f(x):\n    return x + 1\ng = lambda x: x + 2; h = lambda x: x + 3\n"
    )
    assert (mr.jit(module.g)(0), mr.jit(module.h)(0)) == (2, 3)
    module = load("def f(x):\n    return x + 100\n")
    with open(module.__file__, "w") as file:
        file.write("def f(x):\n    return x - 100\n")
    with pytest.raises(mr.Error, match="the file has changed"):
        mr.jit(module.f)
    with pytest.raises(mr.Error, match="not available"):
        mr.jit(eval("lambda x: x * 12345"))


def test_a_command_line_has_a_source():
    program = "import multiramp\nprint(multiramp.jit(lambda x: x // -2)(7))"
    assert subprocess.check_output([sys.executable, "-c", program, "a"]) == b"-4\n"


def test_a_function_pickles_by_name():
    assert pickle.loads(pickle.dumps(product)) is product


def test_a_function_is_collected():
    def make():
        holder = types.SimpleNamespace(value=1)
        holder.function = mr.jit(lambda: holder.value)
        assert holder.function() == 1
        return weakref.ref(holder.function)

    reference = make()
    gc.collect()
    assert reference() is None


def test_threads_share_a_function():
    function, failures = mr.jit(product), []

    def work(size):
        for dtype in [np.int32, np.float64] * 20:
            a, b, c = matrices(size, 5, 6, dtype)
            expected = c + a @ b
            function(a, b, c)
            failures.extend(np.argwhere(c != expected))
        sizes.remove(size)

    sizes = [3, 30, 60, 90]
    threads = [threading.Thread(target=work, args=(size,)) for size in sizes]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not failures and not sizes


def test_a_number_may_be_spelled_as_text():
    def least(x):
        best = float("inf")
        for i in range(len(x)):
            best = min(best, x[i])
        return best

    check(least, (np.array([3.0, -2.0, 5.0]),), (np.zeros(0),))
