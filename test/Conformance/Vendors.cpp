// CUDA and HIP under the conformance suite, and what is special to them. This
// needs their drivers: real ones, or those of gpu-sim.

#include "lib/Runtime/CUDA/Library.h"
#include "lib/Runtime/HIP/Library.h"
#include "lib/Runtime/Vendor/Driver.h"
#include "lib/Runtime/Vendor/Objects.h"
#include "multiramp/JIT.h"
#include "test/Conformance/Conformance.h"

#include <dlpack/dlpack.h>

#include <cstdlib>

#include <dlfcn.h>

namespace multiramp::test {
namespace {

const TestKernel kAdd{"arguments", "add"};

Subject builtIn(const std::string &name) {
  return {name, [=] { return Device::open(name); }};
}

INSTANTIATE_TEST_SUITE_P(, Conformance,
                         testing::Values(builtIn("cuda"), builtIn("hip")),
                         testing::PrintToStringParamName());

class Vendor : public Conformance {
protected:
  bool isSimulated() const { return info.name.starts_with("Simulated"); }
  bool isCuda() const { return info.backend == "cuda"; }
  std::shared_ptr<vendor::VendorLibrary> createLibrary() const {
    return isCuda() ? cuda::createLibrary() : hip::createLibrary();
  }
};

INSTANTIATE_TEST_SUITE_P(, Vendor,
                         testing::Values(builtIn("cuda"), builtIn("hip")),
                         testing::PrintToStringParamName());

TEST_P(Vendor, WorksOnTheEmbeddersMemoryAndStream) {
  std::shared_ptr<vendor::VendorLibrary> api = createLibrary();
  must(api->start());
  vendor::VendorContext embedder{*api, must(api->retainContext(0))};
  vendor::Handle stream = nullptr;
  uint64_t address = 0;
  void *pinned = nullptr;
  must(embedder.call(api->createStream, &stream, 0));
  must(embedder.call(api->allocate, &address, 32));
  must(embedder.call(api->allocateHost, &pinned, 32, 0));
  std::span values(static_cast<int32_t *>(pinned), 8);
  std::ranges::copy(iota(8), values.begin());

  must(embedder.call(api->copyToDevice, address, pinned, 32, stream));
  {
    Queue shared = must(device.createQueue(
        {.backend = {{"stream", fmt::format("{}", stream)}}}));
    Buffer tail = must(
        device.wrap(address + 12, Layout::rowMajor(ElementType::I32, {5})));
    must(shared.launch(load(kAdd), Grid::ndrange({5}), {tail, tail, 10}));
    must(embedder.call(api->copyToHost, pinned, address, 32, stream));
  }
  must(embedder.call(api->synchronizeStream, stream));
  EXPECT_EQ(Ints(values.begin(), values.end()),
            (Ints{0, 1, 2, 13, 14, 15, 16, 17}));

  // All three are still the embedder's.
  must(embedder.call(api->destroyStream, stream));
  must(embedder.call(api->free, address));
  must(embedder.call(api->freeHost, pinned));
  api->releaseContext(0);
  EXPECT_ERROR(device.createQueue({.backend = {{"stream", "0xg"}}}),
               "no address");
}

TEST_P(Vendor, OneThreadDrivesTwoDevices) {
  if (must(Device::list(info.backend)).size() < 2)
    GTEST_SKIP() << "there is one device";
  Device second = must(Device::open(info.backend + ":1"));
  Queue secondQueue = must(second.createQueue());
  Kernel here = load(kAdd), there = must(compileTestKernel(kAdd, second));
  Buffer a = make(iota(8)), b = must(second.upload(iota(8)));
  for (int step = 0; step < 3; ++step) {
    must(queue.launch(here, Grid::ndrange({8}), {a, a, 1}));
    must(secondQueue.launch(there, Grid::ndrange({8}), {b, b, 10}));
  }
  EXPECT_ERROR(queue.launch(here, Grid::ndrange({8}), {a, b, 1}),
               "belongs to device " + info.backend + ":1");
  EXPECT_EQ(readInts(a), iota(8, 3));
  EXPECT_EQ(readInts(b), iota(8, 30));
}

TEST_P(Vendor, RefusesCodeForAnotherChipOrNoneAtAll) {
  Artifact artifact = load(kAdd).getArtifact();
  artifact.kernels[0].name = "subtract";
  EXPECT_ERROR(device.load(artifact), "cannot get kernel 'subtract'");
  artifact.code = std::string(4096, '?');
  EXPECT_ERROR(device.load(artifact), "the driver rejected kernel 'add'");
  artifact.target = isCuda() ? "sm_999" : "gfx600";
  EXPECT_ERROR(device.load(artifact), "the artifact is for " + artifact.target);
}

TEST_P(Vendor, AnExternalKernelTakesPointersAndValues) {
  // With static sizes and no checks, the parameters of our code are those of
  // any compiler's.
  Artifact ours = must(JIT().compile({R"(
    gpu.module @kernels {
      gpu.func @fill(%value: i32, %out: memref<8xi32>) kernel {
        %i = gpu.global_id x
        memref.store %value, %out[%i] : memref<8xi32>
        gpu.return
      }
    })"},
                                     info.target, {.unchecked = true}));
  Kernel kernel = must(device.load(Artifact::external(
      info.backend, ours.code, ours.kernels[0].name,
      {Parameter::scalar("value", ElementType::I32),
       Parameter::buffer("out", ElementType::I32, 1, Access::Write)},
      std::nullopt)));
  Buffer out = make(Ints(8));
  must(queue.launch(kernel, Grid::ndrange({8}), {7, out}));
  must(queue.launch(load(kAdd), Grid::ndrange({8}), {out, out, 1}));
  EXPECT_EQ(readInts(out), Ints(8, 8));
  EXPECT_EQ(queue.getStatistics().submits, 1);
}

TEST_P(Vendor, TheProcessMayExitWithLiveHandlesAndPendingWork) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto leaveGlobals = [&] {
    static Buffer buffer = make(iota(8));
    static Queue global = std::move(queue);
    must(global.launch(load(kAdd), Grid::ndrange({8}), {buffer, buffer, 1}));
  };
  EXPECT_EXIT((leaveGlobals(), std::exit(0)), testing::ExitedWithCode(0), "");
}

/// While this lives, gpu-sim fails a function after its first `skip` calls.
struct InjectedFailure {
  InjectedFailure(std::string symbol, int skip, std::string_view status = "") {
    symbol = symbol.substr(0, symbol.find("_v2"));
    setenv("GPU_SIM_FAIL",
           fmt::format("{}:{}:{}", symbol, skip, status).c_str(), 1);
  }
  ~InjectedFailure() { unsetenv("GPU_SIM_FAIL"); }
};

/// Every value that is read back must be right, whatever has failed.
Result<void> runScenario(backend::Driver &driver, const Artifact &artifact) {
  MULTIRAMP_LET(device, Device::open(driver, 0));
  MULTIRAMP_LET(queue, device.createQueue());
  MULTIRAMP_LET(kernel, device.load(artifact));
  MULTIRAMP_LET(a, device.upload(iota(4)));
  MULTIRAMP_LET(b, device.allocate(ElementType::I32, {4}));
  MULTIRAMP_LET(start, queue.record());
  MULTIRAMP_TRY(queue.launch(kernel, Grid::ndrange({4}), {a, a, 1}));
  MULTIRAMP_TRY(queue.copy(a, b));
  Result<Event> end = queue.record();
  Result<Ints> values = b.read<int32_t>();
  if (values)
    EXPECT_EQ(*values, iota(4, 1));
  MULTIRAMP_TRY(end);
  MULTIRAMP_TRY(values);
  MULTIRAMP_TRY(end->getTimeSince(start));
  return queue.sync();
}

std::vector<std::string> listSymbols(bool isCuda) {
#define SHARED(name, cuda, hip, ...) isCuda ? #cuda : #hip,
#define OWN(name, symbol, ...) #symbol,
  std::vector<std::string> symbols = {MULTIRAMP_VENDOR_FUNCTIONS(SHARED)};
  if (isCuda)
    symbols.insert(symbols.end(), {MULTIRAMP_CUDA_FUNCTIONS(OWN)});
  else
    symbols.insert(symbols.end(), {MULTIRAMP_HIP_FUNCTIONS(OWN)});
#undef OWN
#undef SHARED
  return symbols;
}

/// Whether a failure of `symbol` may go unreported: it is a poll, or it cleans
/// up.
bool isBestEffort(std::string_view symbol) {
  for (const char *part : {"Query", "Free", "Destroy", "Unload", "Release",
                           "ErrorName", "StreamSynchronize"})
    if (symbol.find(part) != std::string_view::npos)
      return true;
  return false;
}

TEST_P(Vendor, SurvivesTheFailureOfEachCall) {
  if (!isSimulated())
    GTEST_SKIP() << "only gpu-sim can make a call fail";
  Artifact artifact = load(kAdd).getArtifact();
  for (const std::string &symbol : listSymbols(isCuda())) {
    // Contexts that could not be popped would stay on this thread for good.
    if (symbol.starts_with("cuCtxPop"))
      continue;
    for (int skip = 0; skip < 3; ++skip) {
      SCOPED_TRACE(fmt::format("{} after {} calls", symbol, skip));
      vendor::VendorDriver driver(createLibrary());
      InjectedFailure fault(symbol, skip);
      Result<void> outcome = runScenario(driver, artifact);
      if (!outcome || (skip == 0 && !isBestEffort(symbol)))
        EXPECT_ERROR(outcome, symbol + " failed with ");
    }
  }
  vendor::VendorDriver driver(createLibrary());
  must(runScenario(driver, artifact));
}

class Cuda : public Vendor {};
INSTANTIATE_TEST_SUITE_P(, Cuda, testing::Values(builtIn("cuda")),
                         testing::PrintToStringParamName());

TEST_P(Cuda, OnlyAStickyErrorAsksForANewProcess) {
  if (!isSimulated())
    GTEST_SKIP() << "only gpu-sim can make a call fail";
  auto failWith = [&](std::string_view status) {
    InjectedFailure fault("cuEventSynchronize", 0, status);
    must(queue.launch(load(kAdd), Grid::ndrange({1}),
                      {make({1}), make({1}), 1}));
    return errorOf(queue.sync());
  };
  EXPECT_EQ(failWith("1"),
            "cuEventSynchronize failed with CUDA_ERROR_INVALID_VALUE (1)");
  EXPECT_EQ(failWith("700"),
            "cuEventSynchronize failed with CUDA_ERROR_ILLEGAL_ADDRESS (700); "
            "the driver cannot recover, so restart the process");
}

TEST_P(Cuda, ManagedMemorySuitsEveryDevice) {
  if (must(Device::list("cuda")).size() < 2)
    GTEST_SKIP() << "there is one device";
  Device second = must(Device::open("cuda:1"));
  // Wrapping reads no element.
  int32_t element = 0;
  DLTensor tensor{&element, {kDLCUDAManaged, 0}, 0, {kDLInt, 32, 1}};
  must(device.wrapDLPack(&tensor));
  must(second.wrapDLPack(&tensor));
  tensor.device = {kDLCUDA, 0};
  EXPECT_ERROR(second.wrapDLPack(&tensor), "is on cuda:0, not on cuda:1");
}

class Hip : public Vendor {
protected:
  /// As the embedder would call it.
  template <typename Signature>
  static Signature *find(const char *symbol) {
    void *library = dlopen("libamdhip64.so", RTLD_NOW);
    return reinterpret_cast<Signature *>(dlsym(library, symbol));
  }
};
INSTANTIATE_TEST_SUITE_P(, Hip, testing::Values(builtIn("hip")),
                         testing::PrintToStringParamName());

TEST_P(Hip, AtomicsStayRightOnWrappedFineGrainedMemory) {
  std::shared_ptr<vendor::VendorLibrary> api = createLibrary();
  must(api->start());
  vendor::VendorContext embedder{*api, must(api->retainContext(0))};
  void *pinned = nullptr;
  must(embedder.call(api->allocateHost, &pinned, sizeof(double), 0));
  double &sum = *static_cast<double *>(pinned) = 0;
  Kernel kernel = load({"memory", "add_and_mark"});
  Buffer marks = make(Ints{0}), own = must(device.upload(std::vector{0.0}));
  must(queue.launch(kernel, Grid::ndrange({20}), {own, marks}));
  EXPECT_EQ(must(own.read<double>()), std::vector{20.0});
  {
    Buffer wrapped = must(device.wrap(reinterpret_cast<uint64_t>(pinned),
                                      Layout::rowMajor(ElementType::F64, {1})));
    must(queue.launch(kernel, Grid::ndrange({20}), {wrapped, marks}));
    must(queue.sync());
  }
  EXPECT_EQ(sum, 20);
  EXPECT_EQ(readInts(marks), Ints{(1 << 20) - 1});
  must(embedder.call(api->freeHost, pinned));
}

TEST_P(Hip, TheLastErrorIsTheEmbeddersAlone) {
  if (!isSimulated())
    GTEST_SKIP() << "only gpu-sim can make a call fail";
  auto *takeLastError = find<int()>("hipGetLastError");
  {
    InjectedFailure fault("hipMalloc", 0);
    EXPECT_ERROR(device.allocate(ElementType::I8, {1}), "hipErrorOutOfMemory");
  }
  EXPECT_EQ(takeLastError(), 0);

  // Polling an event that is not ready leaves an earlier error alone.
  int status = find<int(int)>("hipSetDevice")(-1);
  ASSERT_NE(status, 0);
  Buffer data = make(iota(8));
  for (int step = 0; step < 2; ++step) {
    must(queue.launch(load(kAdd), Grid::ndrange({8}), {data, data, 1}));
    must(queue.flush());
  }
  EXPECT_EQ(takeLastError(), status);
}

} // namespace
} // namespace multiramp::test
