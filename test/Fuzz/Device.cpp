#include "lib/Support/Errors.h"
#include "multiramp/JIT.h"
#include "test/Fuzz/Check.h"

namespace multiramp::fuzz {

Result<DeviceRun> runOnDevice(const Case &test, const Device &device) {
  static const JIT jit({.maxDiskCacheBytes = 0});
  const DeviceInfo &info = device.getInfo();
  CompileOptions options = {.requestLanes = test.requestsLanes()};
  auto compile = [&]() -> Result<Kernel> {
    if (info.backend != "cpu")
      return jit.compile({test.program}, device, options);
    MULTIRAMP_LET(artifact, jit.compile({test.program},
                                        info.target + test.tuning, options));
    return jit.load(std::move(artifact), device);
  };
  MULTIRAMP_LET(kernel, compile());
  MULTIRAMP_LET(queue, device.createQueue());

  Effects effects = {test.memory, {}};
  std::vector<Argument> arguments;
  for (const Input &input : test.inputs) {
    if (const auto *number = std::get_if<Number>(&input)) {
      arguments.push_back(Argument::scalar(number->type, &number->bits));
      continue;
    }
    const auto &window = std::get<Window>(input);
    void *first = &effects.memory[test.firstByteOf(window)];
    arguments.emplace_back(first, test.storages[window.storage].type,
                           window.sizes, window.strides);
  }
  for (ElementType type : kernel.getSignature().results)
    effects.results.push_back({type, 0});
  std::vector<Argument> places;
  places.reserve(effects.results.size());
  for (Number &result : effects.results)
    places.push_back({static_cast<void *>(&result.bits), result.type, {}, {}});

  Result<void> called = queue.call(kernel, arguments, places);
  Result<void> synced = queue.sync();
  DeviceRun run = {std::move(effects), kernel.getArtifact().remarks};
  if (!called || !synced)
    run.error = (called ? synced : called).error().message;
  return run;
}

} // namespace multiramp::fuzz
