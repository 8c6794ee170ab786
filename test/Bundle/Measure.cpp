#include "test/Bundle/Bundle.h"

#include "lib/Runtime/CUDA/Library.h"
#include "lib/Runtime/HIP/Library.h"
#include "lib/Support/Errors.h"

#include <chrono>

using namespace multiramp;
using namespace multiramp::test;

namespace {

class Meter {
public:
  Meter(const Bundle &bundle, const Device &device, Queue &queue, bool isSmall)
      : bundle(bundle), device(device), queue(queue), rounds(isSmall ? 1 : 20),
        shrink(isSmall ? 64 : 1) {}

  /// Each element is read once and written once, as in a copy.
  Result<void> measureBandwidth() {
    int64_t thin = 256 / shrink;
    int64_t wide = 262144 / shrink;
    int64_t square = 8192 / shrink;
    MULTIRAMP_LET(kernel, bundle.load("scale_2d", device));
    MULTIRAMP_LET(source, device.upload(std::vector<float>(thin * wide, 1)));
    MULTIRAMP_LET(target, device.allocate(ElementType::F32, {thin * wide}));
    double bytes = 2.0 * sizeof(float) * static_cast<double>(thin * wide);
    MULTIRAMP_LET(copy, time([&] { return queue.copy(source, target); }));
    fmt::print("  {:<28}{:>10.1f} GB/s\n", "copy", bytes / copy / 1e9);

    for (auto [rows, columns] :
         {std::pair(thin, wide), {wide, thin}, {square, square}}) {
      Layout layout = Layout::rowMajor(ElementType::F32, {rows, columns});
      MULTIRAMP_LET(in, source.view(0, layout));
      MULTIRAMP_LET(out, target.view(0, layout));
      MULTIRAMP_LET(scale, time([&] { return queue.call(kernel, {in, out}); }));
      fmt::print("  {:<28}{:>10.1f} GB/s   {:.2f} of the copy\n",
                 fmt::format("scale {} x {}", rows, columns),
                 bytes / scale / 1e9, copy / scale);
    }
    return {};
  }

  /// Until the host has the sum.
  Result<void> measureReductions() {
    MULTIRAMP_LET(kernel, bundle.load("parallel_sum", device));
    MULTIRAMP_LET(sum, device.allocate(ElementType::I32, {}));
    for (int64_t count : {int64_t{1000}, 10'000'000 / shrink / shrink}) {
      MULTIRAMP_LET(ones, device.upload(Ints(count, 1)));
      auto reduce = [&]() -> Result<void> {
        MULTIRAMP_TRY(queue.call(kernel, {0, ones}, {sum}));
        MULTIRAMP_LET(value, sum.read<int32_t>());
        if (value.front() != count)
          return makeError("the sum of {} ones is {}", count, value.front());
        return {};
      };
      MULTIRAMP_LET(seconds, time(reduce));
      fmt::print("  {:<28}{:>10.1f} us\n", fmt::format("sum of {}", count),
                 seconds * 1e6);
    }
    return {};
  }

  Result<void> measureLaunches() {
    int count = static_cast<int>(1024 / shrink);
    MULTIRAMP_LET(kernel, bundle.load(emptyKernelName, device));
    auto launchMany = [&]() -> Result<void> {
      for (int launch = 0; launch < count; ++launch)
        MULTIRAMP_TRY(queue.launch(kernel, Grid::groups({1}, {1}), {}));
      return {};
    };
    MULTIRAMP_LET(ours, time(launchMany));
    fmt::print("  {:<28}{:>10.2f} us\n", "empty launch", ours / count * 1e6);

    const std::string &backend = device.getInfo().backend;
    if (backend != "cuda" && backend != "hip")
      return {};
    std::shared_ptr<vendor::VendorLibrary> driver =
        backend == "cuda" ? cuda::createLibrary() : hip::createLibrary();
    MULTIRAMP_TRY(driver->start());
    int index = static_cast<int>(device.getInfo().index);
    MULTIRAMP_LET(context, driver->retainContext(index));
    MULTIRAMP_LET(entered, driver->enter(context));
    Result<double> bare =
        timeBareLaunches(*driver, kernel.getArtifact(), count);
    driver->leave(entered);
    driver->releaseContext(index);
    MULTIRAMP_TRY(bare);
    fmt::print("  {:<28}{:>10.2f} us     ours takes {:.2f} times as long\n",
               "the driver's own launch", *bare / count * 1e6, ours / *bare);
    return {};
  }

private:
  Result<double> timeBareLaunches(const vendor::VendorLibrary &driver,
                                  const Artifact &artifact, int count) {
    vendor::Handle kernel = nullptr;
    vendor::Handle stream = nullptr;
    MULTIRAMP_LET(module, driver.load(artifact.code));
    MULTIRAMP_TRY(driver.call(driver.getKernel, &kernel, module,
                              artifact.kernels.front().name.c_str()));
    MULTIRAMP_TRY(driver.call(driver.createStream, &stream, 0));
    MULTIRAMP_LET(seconds, time([&]() -> Result<void> {
                    for (int launch = 0; launch < count; ++launch)
                      MULTIRAMP_TRY(driver.call(driver.launch, kernel, 1, 1, 1,
                                                1, 1, 1, 0, stream, nullptr,
                                                nullptr));
                    return driver.call(driver.synchronizeStream, stream);
                  }));
    MULTIRAMP_TRY(driver.call(driver.destroyStream, stream));
    MULTIRAMP_TRY(driver.call(driver.unloadModule, module));
    return seconds;
  }

  Result<double> time(const Work &work) {
    return timeBest(rounds, [&]() -> Result<void> {
      MULTIRAMP_TRY(work());
      return queue.sync();
    });
  }

  const Bundle &bundle;
  const Device &device;
  Queue &queue;
  int rounds;
  int64_t shrink;
};

} // namespace

Result<double> test::timeBest(int rounds, const Work &work) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int round = 0; round <= rounds; ++round) {
    Clock::time_point start = Clock::now();
    MULTIRAMP_TRY(work());
    if (round > 0)
      best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  return best.count();
}

Result<void> test::measureDevice(const Bundle &bundle, const Device &device,
                                 bool isSmall) {
  const DeviceInfo &info = device.getInfo();
  fmt::print("\n{}:{}: {}\n", info.backend, info.index, info.name);
  MULTIRAMP_LET(queue, device.createQueue());
  Meter meter(bundle, device, queue, isSmall);
  MULTIRAMP_TRY(meter.measureBandwidth());
  MULTIRAMP_TRY(meter.measureReductions());
  return meter.measureLaunches();
}
