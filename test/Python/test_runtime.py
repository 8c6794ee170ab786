"""Compiling, artifacts, devices, queues, buffers, and the arrays of other libraries."""

import array
import gc
import multiprocessing
import os
import pickle
import sys
import threading
import time
import weakref

import multiramp as mr
import numpy as np
import pytest
from reference import assert_same

jit = mr.JIT()
# `gpu-sim` runs this file again, with the devices that it simulates.
DEVICES = os.environ.get("MULTIRAMP_TEST_DEVICES", "cpu vulkan").split()
HOST = (1, 0)


def saxpy():
    b = mr.Builder("saxpy")
    a = b.scalar(mr.f32, "a")
    x, y = (
        b.parameter(mr.f32, 1, access, order=mr.Order.STRIDED)
        for access in (mr.Access.READ, mr.Access.READ_WRITE)
    )
    with b.parallel(y.shape[0]) as i:
        y[i] += a * x[i]
    return b


def ramp(size=20):
    return np.arange(size, dtype=np.float32)


class Tensor:
    """An array that offers only DLPack, and records what it is asked for."""

    def __init__(self, array):
        self.array, self.requests = array, []

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **request):
        self.requests.append(request)
        return self.array.__dlpack__(**request)


class OldTensor(Tensor):
    def __dlpack__(self, stream=None):
        return super().__dlpack__(stream=stream)


@pytest.fixture(params=DEVICES)
def device(request):
    return mr.Device(request.param)


def test_mlir_options_and_the_cache(tmp_path):
    text = str(saxpy().finish())
    first, second = (mr.JIT(cache_folder=tmp_path) for _ in range(2))
    for compiler in first, first, second:
        kernel = compiler.compile(text, constants={"a": 2}, float_mode="fast")
        kernel(ramp(), y := ramp())
        assert_same(y, 3 * ramp())
    assert (first.cache_statistics.misses, first.cache_statistics.memory_hits) == (1, 1)
    assert second.cache_statistics.disk_hits == 1
    assert mr.RemarkKind.SCHEDULE in {remark.kind for remark in kernel.remarks}
    assert kernel.remarks[0].location.file == __file__
    assert [p.shape for p in kernel.artifact.parameters] == [[None], [None]]
    assert ".entry" in jit.emit(text, "asm", "sm_90")
    assert jit.emit(text, "binary", "gfx942").startswith(b"\x7fELF")
    with pytest.raises(TypeError, match="no compile option 'fast'"):
        jit.compile(text, fast=True)


def test_an_error_has_its_location_and_pickles():
    with pytest.raises(mr.Error) as caught:
        jit.compile(mr.Source("\n  nonsense", "bad\udcff.mlir"))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert copy.location[:2] == ("bad\udcff.mlir", 2) and str(copy) == str(caught.value)


def run_artifact(artifact):
    mr.JIT().load(artifact)(2, ramp(), y := ramp())
    return y


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_an_artifact_goes_to_another_process(method, tmp_path):
    artifact = jit.compile_artifact(saxpy())
    artifact.save(tmp_path / "saxpy")
    assert mr.Artifact.load(tmp_path / "saxpy") == artifact
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert_same(pool.apply(run_artifact, [artifact]), 3 * ramp())
    with pytest.raises(mr.Error):
        mr.Artifact.deserialize(artifact.serialize()[:-1])


def test_buffers_and_queues(device):
    kernel, queue = jit.compile(saxpy(), device), device.create_queue()
    x, y = device.upload(ramp(40)[::2]), device.allocate([20], mr.f32)
    start = queue.record()
    queue.copy(x, y)
    queue.call(kernel, 2, x, y)
    queue.call(kernel, np.float32(1), x.view([5], offset=4, strides=[-1]), y.view([5]))
    assert queue.record().seconds_since(start) >= 0
    expected = 6 * ramp()
    expected[:5] += [8, 6, 4, 2, 0]
    assert_same(y.read(), expected)
    assert_same(np.from_dlpack(y, device="cpu"), expected)
    assert (y.shape, y.strides, y.type, y.device) == ((20,), (1,), mr.f32, device)
    y.write(x)
    assert_same(y.read(), 2 * ramp())
    with pytest.raises(mr.Error, match=r"f32 of shape \(20,\), but the array is f64"):
        y.write(np.zeros(20))
    with pytest.raises(mr.Error, match="belongs to"):
        kernel(1, x, mr.Device().upload(ramp()))


def test_jit_takes_buffers(device):
    @mr.jit(device=device)
    def differences(x):
        y = np.zeros(len(x), np.float32)
        for i in range(len(x)):
            y[i] = x[i] - x[i - 1]
        return y

    assert_same(differences(device.upload(ramp())), differences.__wrapped__(ramp()))


@pytest.mark.parametrize("share", [memoryview, Tensor, OldTensor])
def test_host_arrays(device, share):
    whole = ramp()
    jit.compile(saxpy(), device)(2, array.array("f", range(10)), share(whole[::-2]))
    assert_same(whole[::-2], ramp()[::-2] + 2 * ramp(10))


@pytest.mark.parametrize("share", [np.asarray, memoryview, Tensor, mr.Device.wrap])
def test_read_only_arrays(share):
    kernel, x = jit.compile(saxpy()), ramp()
    x.flags.writeable = False
    shared = share(kernel.device, x) if share is mr.Device.wrap else share(x)
    kernel(1, shared, y := ramp())
    assert_same(y, 2 * x)
    with pytest.raises(mr.Error, match="argument 2 is read-only"):
        kernel(1, y, shared)


def test_a_wrapped_array_is_shared_and_kept_alive():
    x = ramp()
    reference, buffer = weakref.ref(x), mr.Device().wrap(x)
    shared = np.from_dlpack(buffer.view([3], offset=2))
    assert np.shares_memory(shared, x) and shared.flags.writeable
    assert not np.shares_memory(np.from_dlpack(buffer, copy=True), x)
    del x, buffer
    gc.collect()
    assert reference() is not None and shared.tolist() == [2, 3, 4]
    del shared
    assert reference() is None


def test_a_read_only_buffer_stays_so():
    buffer = mr.Device().wrap(b"abcd")
    assert buffer.read_only and not np.from_dlpack(buffer).flags.writeable
    with pytest.raises(BufferError, match=r"DLPack 1\.0"):
        buffer.__dlpack__()
    with pytest.raises(mr.Error, match="read-only"):
        buffer.view([2]).write(b"xy")


def test_streams(device):
    backend, buffer = device.info.backend, device.upload(ramp())
    with pytest.raises(ValueError, match="stream"):
        buffer.__dlpack__(stream={"cuda": 0}.get(backend, 1))
    if backend != "cpu":
        with pytest.raises(BufferError):
            buffer.__dlpack__(dl_device=HOST, copy=False)
    if backend == "vulkan":
        return
    kernel, queue, tensor = (
        jit.compile(saxpy(), device),
        device.create_queue(),
        Tensor(buffer),
    )
    # The export must wait for this call, since the import is another buffer.
    queue.call(kernel, 1, buffer, buffer)
    kernel(1, ramp(), tensor)
    assert_same(buffer.read(), 3 * ramp())
    assert tensor.requests[0]["stream"] == {"cpu": None, "cuda": 1, "hip": 0}[backend]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((1, ramp()), "3"),
        (("1", ramp(), ramp()), "argument 0 is a str"),
        ((1, np.zeros(20), ramp()), "f64"),
        ((1, 2, ramp()), "argument 1"),
        ((1, ramp(3), ramp()), "out of bounds"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(mr.Error, match=message):
        jit.compile(saxpy())(*arguments)


def test_devices():
    assert {"cpu", "vulkan"} <= {info.backend for info in mr.Device.available()}
    assert "float64" in mr.Device(threads=1).info.features
    with pytest.raises(mr.Error, match="abacus"):
        mr.Device("abacus")


def test_profile():
    kernel = jit.compile(saxpy(), profile=True)
    queue = kernel.device.create_queue()
    queue.call(kernel, 1, ramp(), ramp())
    (nest,) = queue.take_profile()
    assert (nest.location.file, nest.runs) == (__file__, 1)


def test_a_call_releases_the_gil():
    """The kernel ends early only if this thread can run at the same time."""
    b = mr.Builder("waits")
    flags, count = b.output(mr.i32, 1), b.variable(0)
    b.atomic(flags, 0, mr.Op.ASSIGN, 1)
    with b.loop_while(
        lambda: (b.atomic(flags, 1, mr.Op.ADD, 1) >= 0) & (count < 10**9)
    ):
        count += 1
    b.result(count)
    kernel, shared, counts = jit.compile(b), np.zeros(2, np.int32), []
    thread = threading.Thread(target=lambda: counts.append(kernel(shared)))
    thread.start()
    while thread.is_alive():
        if shared[0]:
            shared[1] = -(2**31)
        time.sleep(0.001)
    assert counts[0] < 10**9


def test_compiling_releases_the_gil():
    """While a thread is between the two marks, only a release lets this one look."""
    compiler, source, marks, seen = mr.JIT(cache=False), saxpy().finish(), [], set()

    def compile():
        marks.append("before")
        for _ in range(5):
            compiler.compile_artifact(source)
        marks.append("after")

    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        thread = threading.Thread(target=compile)
        thread.start()
        while thread.is_alive():
            seen.update(marks[-1:])
            time.sleep(0.001)
    finally:
        sys.setswitchinterval(interval)
    assert "before" in seen
