#include "tools/bench/Timing.h"

#include "lib/Support/Errors.h"

#include <algorithm>
#include <chrono>
#include <cmath>

using namespace multiramp;
using namespace multiramp::bench;

namespace {

/// Far above the clock's resolution, and far below the scheduler's time slice.
constexpr double kTurnSeconds = 100e-6;
/// A longer call warms up within itself.
constexpr double kWarmUpBelowSeconds = 500e-6;

double now() {
  return std::chrono::duration<double>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

Result<double> timeOneOf(int64_t calls, const Contender &contender) {
  if (contender.prepare)
    MULTIRAMP_TRY(contender.prepare());
  double start = now();
  for (int64_t call = 0; call < calls; ++call)
    MULTIRAMP_TRY(contender.run());
  return (now() - start) / static_cast<double>(calls);
}

/// `best` is the shortest call so far, which is infinite at first.
Result<double> takeTurn(const Contender &contender, double best) {
  if (best < kWarmUpBelowSeconds)
    MULTIRAMP_TRY(timeOneOf(1, contender));
  double calls = contender.prepare ? 1 : kTurnSeconds / std::max(best, 1e-9);
  return timeOneOf(std::max<int64_t>(1, std::llround(calls)), contender);
}

} // namespace

Result<std::vector<Times>>
bench::timeInTurns(std::span<const Contender> contenders, double seconds) {
  Times never;
  never.fill(INFINITY);
  std::vector<Times> times(contenders.size(), never);
  for (size_t stretch = 0; stretch < kStretches; ++stretch) {
    // Whoever has had the least time goes next, so that a slow contender does
    // not take the turns of the others.
    std::vector<double> spent(contenders.size());
    double share = seconds / static_cast<double>(kStretches * spent.size());
    for (auto next = spent.begin(); *next <= share;
         next = std::ranges::min_element(spent)) {
      size_t n = next - spent.begin();
      double work = contenders[n].work;
      double start = now();
      MULTIRAMP_LET(time,
                    takeTurn(contenders[n], std::ranges::min(times[n]) * work));
      times[n][stretch] = std::min(times[n][stretch], time / work);
      *next += now() - start;
    }
  }
  return times;
}
