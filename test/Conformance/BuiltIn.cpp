// The back ends of this repository, under the conformance suite.

#include "test/Conformance/Conformance.h"
#include "test/Unit/Runtime/Support/ExternalKernel.h"
#include "test/Unit/Runtime/Support/LazyDriver.h"

#include <cstdlib>

namespace multiramp::test {
namespace {

Subject builtIn(std::string name, const std::string &device,
                const DeviceOptions &options = {}) {
  return {std::move(name), [=] { return Device::open(device, options); }};
}

Result<Device> openLazy() {
  LazyDriver driver;
  driver.controls->isStaged = true;
  return Device::open(driver, 0);
}

/// Vulkan, with no optional feature and the least limits that it guarantees.
class LeastDriver : public backend::Driver {
public:
  Result<std::vector<DeviceInfo>> listDevices() override {
    return vulkan.listDevices();
  }
  Result<std::unique_ptr<backend::Backend>>
  open(unsigned index, const DeviceOptions &options) override {
    return {std::make_unique<Least>(must(vulkan.open(index, options)))};
  }

private:
  struct Least : backend::Backend {
    explicit Least(std::unique_ptr<Backend> real) : real(std::move(real)) {}

    DeviceInfo getInfo() const override {
      DeviceInfo info = real->getInfo();
      info.limits = {.maxLoopIterations = info.limits.maxLoopIterations};
      info.features = {};
      info.features.add(Feature::Atomics32);
      return info;
    }
    Result<std::unique_ptr<backend::Memory>>
    allocate(int64_t bytes, backend::MemoryKind kind) override {
      return real->allocate(bytes, kind);
    }
    Result<std::unique_ptr<backend::Module>>
    load(const Artifact &artifact, const LoadOptions &options) override {
      return real->load(artifact, options);
    }
    Result<std::unique_ptr<backend::Stream>>
    createStream(const BackendOptions &options) override {
      return real->createStream(options);
    }

    std::unique_ptr<Backend> real;
  };

  backend::Driver &vulkan = *must(backend::findDriver("vulkan"));
};

Result<Device> openLeast() {
  LeastDriver driver;
  return Device::open(driver, 0);
}

INSTANTIATE_TEST_SUITE_P(
    , Conformance,
    testing::Values(
        builtIn("cpu", "cpu"), builtIn("vulkan", "vulkan"),
        builtIn("staged", "vulkan", {.backend = {{"staging", "always"}}}),
        Subject{"least", openLeast},
        Subject{.name = "lazy", .open = openLazy, .runsFunctions = false}),
    testing::PrintToStringParamName());

/// Or the runs at other widths would repeat the first.
TEST(Lavapipe, HasTheSubgroupWidthThatWasAskedFor) {
  const char *bits = std::getenv("LP_NATIVE_VECTOR_WIDTH");
  if (!bits)
    GTEST_SKIP() << "no width was asked of lavapipe";
  // Devices that run on the CPU come last.
  DeviceInfo info = must(Device::list("vulkan")).back();
  EXPECT_EQ(info.limits.subgroupWidth, std::stoi(bits) / 32);
}

TEST(ExternalKernel, JoinsTheBatchOfOurOwnKernels) {
  Device device = must(Device::open("vulkan"));
  Queue queue = must(device.createQueue());
  Kernel ours = must(compileTestKernel({"arguments", "add"}, device));
  Kernel theirs = must(device.load(makeExternalAdd()));
  Buffer data = must(device.upload(iota(32)));
  for (int step = 0; step < 6; ++step)
    must(queue.launch(step % 2 ? ours : theirs, Grid::ndrange({32}),
                      {data, data, 1 << step}));
  EXPECT_EQ(readInts(data), iota(32, 63));
  EXPECT_EQ(queue.getStatistics(), (QueueStatistics{6, 1, 5}));
}

} // namespace
} // namespace multiramp::test
