// What a call costs when the kernel has next to nothing to do.

#include "lib/Support/Errors.h"
#include "tools/bench/Groups/Groups.h"
#include "tools/bench/Ours.h"
#include "tools/bench/Peers/BareVulkan.h"
#include "tools/bench/Peers/Clang.h"
#include "tools/bench/Peers/Halide/Halide.h"

#include <algorithm>

using namespace multiramp;
using namespace multiramp::bench;

namespace {

constexpr int64_t kLength = 64;
constexpr float kFactor = 2.5;

Result<void> compareCpuCalls(Suite &suite, bool usesBuffers) {
  MULTIRAMP_LET(source, readKernel("saxpy"));
  MULTIRAMP_LET(device, Device::open("cpu"));
  MULTIRAMP_LET(queue, device.createQueue());
  MULTIRAMP_LET(kernel, getJIT().compile(source, device));
  MULTIRAMP_LET(operands, Operands::make(kernel.getSignature(),
                                         fmt::format("{0} rand:{1} rand:{1}",
                                                     kFactor, kLength)));
  const Layout &layout = operands.getLayout(1);
  float *x = operands.get<float>(1);
  float *y = operands.get<float>(2);
  MULTIRAMP_LET(xBuffer, device.wrap(reinterpret_cast<uint64_t>(x), layout));
  MULTIRAMP_LET(yBuffer, device.wrap(reinterpret_cast<uint64_t>(y), layout));
  Action withBuffers = [&] {
    return queue.call(kernel, {kFactor, xBuffer, yBuffer});
  };
  Action withArrays = [&] {
    return queue.call(kernel, {kFactor, {x, layout}, {y, layout}});
  };
  Match match = {Unit::nanoseconds(),
                 1,
                 {{kOurName, usesBuffers ? withBuffers : withArrays}}};
  if (const HalidePeer *halide = findHalide(suite)) {
    MULTIRAMP_LET(calls, halide->bindSaxpyCallable(operands));
    for (const Action &call : calls)
      match.contenders.push_back({"Halide", call});
  }
  MULTIRAMP_LET(clang, bindClang(suite, source, operands));
  match.contenders.push_back({"Plain call", clang.run, /*isRival=*/false});
  MULTIRAMP_TRY(operands.checkAgreement(match.contenders));
  return suite.play(match);
}

/// Under the size at which a batch submits itself.
constexpr int kDispatches = 200;

constexpr const char *kHandScheduled = R"(
gpu.module @kernels {
  gpu.func @saxpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i = gpu.global_id x
    %0 = memref.load %x[%i] : memref<?xf32>
    %1 = arith.mulf %a, %0 : f32
    %2 = memref.load %y[%i] : memref<?xf32>
    %3 = arith.addf %2, %1 : f32
    memref.store %3, %y[%i] : memref<?xf32>
    gpu.return
  }
})";

Result<void> checkSaxpies(const char *who, std::span<const float> y) {
  if (std::ranges::count(y, 1 + kDispatches * kFactor) != kLength)
    return makeError("the dispatches of {} give a wrong result", who);
  return {};
}

Result<void> compareRecording(Suite &suite, bool isHandScheduled) {
  Result<Device> device = Device::open("vulkan");
  if (!device)
    return suite.skip(device.error().message);
  suite.describe("Vulkan on " + device->getInfo().name);
  MULTIRAMP_LET(loops, readKernel("saxpy"));
  MULTIRAMP_LET(function, getJIT().compile(loops, *device));
  MULTIRAMP_LET(kernel, getJIT().compile({kHandScheduled}, *device));
  MULTIRAMP_LET(queue, device->createQueue());
  std::vector<float> host(kLength, 1);
  MULTIRAMP_LET(x, device->upload(host));
  MULTIRAMP_LET(y, device->upload(host));
  Grid grid = Grid::groups({1}, {kLength});
  Action record = [&]() -> Result<void> {
    for (int n = 0; n < kDispatches; ++n)
      MULTIRAMP_TRY(isHandScheduled
                        ? queue.launch(kernel, grid, {kFactor, x, y})
                        : queue.call(function, {kFactor, x, y}));
    if (queue.getPendingDispatches() != kDispatches)
      return makeError("the queue has submitted what it should only record");
    return {};
  };
  MULTIRAMP_LET(bare, BareSaxpy::create(kernel.getArtifact(), kFactor, host));

  MULTIRAMP_TRY(record());
  MULTIRAMP_LET(sums, y.read<float>());
  MULTIRAMP_TRY(checkSaxpies(kOurName, sums));
  MULTIRAMP_TRY(bare->restart());
  bare->record(kDispatches);
  MULTIRAMP_TRY(bare->restart());
  MULTIRAMP_TRY(checkSaxpies("bare Vulkan", bare->getY()));

  return suite.play({Unit::nanoseconds(),
                     0.5,
                     {{.name = kOurName,
                       .run = record,
                       .work = kDispatches,
                       .prepare = [&] { return queue.sync(); }},
                      {.name = "Bare Vulkan",
                       .run = neverFails([&] { bare->record(kDispatches); }),
                       .work = kDispatches,
                       .prepare = [&] { return bare->restart(); }}},
                     1.5});
}

} // namespace

Result<void> bench::addCalls(Suite &suite) {
  suite.startSection(
      "Calls",
      "Saxpy on 64 elements. On the CPU, `Queue::call` beside the quicker form "
      "of Halide's `Callable`. On Vulkan,\nrecording one dispatch of a chain, "
      "beside a barrier, a push of constants and a dispatch.");
  MULTIRAMP_TRY(suite.addRow("calls/cpu-arrays",
                             [&] { return compareCpuCalls(suite, false); }));
  MULTIRAMP_TRY(suite.addRow("calls/cpu-buffers",
                             [&] { return compareCpuCalls(suite, true); }));
  MULTIRAMP_TRY(suite.addRow("calls/vulkan-function",
                             [&] { return compareRecording(suite, false); }));
  return suite.addRow("calls/vulkan-launch",
                      [&] { return compareRecording(suite, true); });
}
