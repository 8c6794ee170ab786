#include "tools/bench/Bench.h"

#include "docs/examples/batching/ElementwiseChain.h"
#include "docs/examples/batching/PowerSpectrum.h"
#include "lib/Support/Errors.h"
#include "tools/Common/CommandLine.h"

#include <chrono>

using namespace multiramp;
using namespace multiramp::tools;
using Clock = std::chrono::steady_clock;
using Microseconds = std::chrono::duration<double, std::micro>;

static constexpr int kRounds = 300;

template <typename Example>
static Result<void> compareModes(const Device &device) {
  Example example(device);
  MULTIRAMP_LET(deferred, device.createQueue());
  MULTIRAMP_LET(eager, device.createQueue({.eager = true}));
  Queue *queues[] = {&deferred, &eager};
  for (Queue *queue : queues)
    if (!example.isRight(example.run(*queue)))
      return makeError("the {} is wrong", Example::kName);
  int64_t submits[] = {deferred.getStatistics().submits,
                       eager.getStatistics().submits};

  Microseconds best[] = {Microseconds::max(), Microseconds::max()};
  for (int round = 0; round < kRounds; ++round) {
    for (int mode = 0; mode < 2; ++mode) {
      Clock::time_point start = Clock::now();
      example.run(*queues[mode]);
      best[mode] = std::min<Microseconds>(best[mode], Clock::now() - start);
    }
  }
  print(fmt::format("{:>20}{:>10.0f}{:>9}{:>10.0f}{:>9}{:>10.2f}\n",
                    Example::kName, best[0].count(), submits[0],
                    best[1].count(), submits[1], best[1] / best[0]));
  return {};
}

Result<void> bench::benchBatching() {
  MULTIRAMP_LET(device, Device::open("vulkan"));
  print(fmt::format("batching: microseconds on {}, the best of {} interleaved "
                    "rounds\n",
                    device.getInfo().name, kRounds));
  print(fmt::format("{:>30}{:>9}{:>10}{:>9}{:>10}\n", "deferred", "submits",
                    "eager", "submits", "speed-up"));
  MULTIRAMP_TRY(compareModes<example::ElementwiseChain>(device));
  return compareModes<example::PowerSpectrum>(device);
}
