#ifndef MULTIRAMP_TEST_UNIT_BUILDER_FIXTURE_H
#define MULTIRAMP_TEST_UNIT_BUILDER_FIXTURE_H

#include "multiramp/Builder.h"
#include "multiramp/JIT.h"
#include "test/Unit/Results.h"

#include <gmock/gmock.h>

namespace multiramp::test {

/// Compiles and calls what a Builder has recorded. An error fails the test.
class Runner {
public:
  explicit Runner(std::string_view deviceName)
      : device(must(Device::open(deviceName))),
        queue(must(device.createQueue())) {}

  Kernel compile(Builder &b, const CompileOptions &options = {}) const {
    return must(jit.compile(b.finish(), device, options));
  }
  void call(Builder &b, Arguments arguments, Arguments results = {}) {
    must(queue.call(compile(b), arguments, results));
  }

  JIT jit{{.cache = false}};
  Device device;
  Queue queue;
};

/// A test that runs on each device that opens.
class OnEachDevice : public testing::TestWithParam<const char *> {
protected:
  void SetUp() override {
    if (Result<Device> device = Device::open(GetParam()); !device)
      GTEST_SKIP() << device.error().message;
    runner.emplace(GetParam());
  }

  /// Calls `b`, all of whose results are arrays of `T`, and reads them.
  template <typename T = int32_t>
  Result<std::vector<std::vector<T>>> tryCall(Arguments arguments) {
    if (!kernel)
      kernel = runner->compile(b);
    std::vector<Buffer> buffers(kernel.getSignature().results.size());
    std::vector<Argument> places;
    places.reserve(buffers.size());
    for (Buffer &buffer : buffers)
      places.emplace_back(&buffer);
    if (Result<void> called = runner->queue.call(kernel, arguments, places);
        !called)
      return called.error();
    if (Result<void> finished = runner->queue.sync(); !finished)
      return finished.error();
    std::vector<std::vector<T>> results;
    results.reserve(buffers.size());
    for (const Buffer &buffer : buffers)
      results.push_back(must(buffer.read<T>()));
    return results;
  }
  template <typename T = int32_t>
  std::vector<std::vector<T>> call(Arguments arguments = {}) {
    return must(tryCall<T>(arguments));
  }

  /// Adds a result that holds `values`, as i32.
  void returnAll(const Values &values) {
    Array all = b.scratch<int>({values.size()});
    for (size_t k = 0; k < values.size(); ++k)
      all(k) = cast<int>(values[k]);
    b.result(all);
  }

  /// The remarks for a CPU, on which each request of `b` must get its lanes.
  std::string explainOnCpu() {
    Artifact artifact =
        must(runner->jit.compile(b.finish(), "x86-64-v3", {.strict = true}));
    std::string text;
    for (const Remark &remark : artifact.remarks)
      text += remark.message + "\n";
    return text;
  }

  Builder b{"program"};
  std::optional<Runner> runner;
  Kernel kernel;
};

#define RUN_ON_EACH_DEVICE(Suite)                                              \
  INSTANTIATE_TEST_SUITE_P(Builder, Suite,                                     \
                           testing::Values("cpu", "vulkan", "cuda", "hip"),    \
                           [](const auto &info) { return info.param; })

inline Argument asMatrix(Ints &elements, int64_t rows) {
  return {
      elements.data(),
      Layout::rowMajor(ElementType::I32, {rows, std::ssize(elements) / rows})};
}

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_BUILDER_FIXTURE_H
