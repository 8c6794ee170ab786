// Timing on a noisy machine: contenders take short turns, and only the best
// turn of each counts.

#ifndef MULTIRAMP_TOOLS_BENCH_TIMING_H
#define MULTIRAMP_TOOLS_BENCH_TIMING_H

#include "multiramp/Result.h"

#include <array>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace multiramp::bench {

using Action = std::function<Result<void>()>;

template <typename Function>
Action neverFails(const Function &function) {
  return [function]() -> Result<void> {
    function();
    return {};
  };
}

struct Contender {
  std::string name;
  Action run;
  /// Whether a row's ratio is taken against it. If not, it is only shown.
  bool isRival = true;
  /// The work of one `run`, where that of its row is 1.
  double work = 1;
  /// If set, it precedes each `run` and is not timed.
  Action prepare = {};
};

/// A measurement is cut into stretches, whose differences show the noise.
inline constexpr size_t kStretches = 4;

/// The best seconds per unit of work in each stretch.
using Times = std::array<double, kStretches>;

/// Takes about `seconds`, and at least one turn each in every stretch.
Result<std::vector<Times>> timeInTurns(std::span<const Contender> contenders,
                                       double seconds);

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_TIMING_H
