// How long one work-item of a launch runs, as a formula in the launch's grid
// and arguments. The compiler writes it, and the queue evaluates it to decide
// when a batch is full. It never affects a result.
//
// The formula computes on intervals, so that one evaluation covers all
// work-items and all iterations. An unknown value is the infinite interval.

#ifndef MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_WORKESTIMATE_H
#define MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_WORKESTIMATE_H

#include "multiramp/Artifact.h"

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace multiramp::host {

/// The numbers from `least` to `most`. Floats, so that no product wraps.
struct WorkInterval {
  static WorkInterval exactly(int64_t value) {
    return {static_cast<double>(value), static_cast<double>(value)};
  }
  auto operator<=>(const WorkInterval &) const = default;

  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
};

struct WorkNode {
  /// Artifacts store these values, so new ones go at the end.
  enum class Kind : uint8_t {
    Constant,
    /// The signed integer of `second` bytes at offset `first` of the arguments.
    Argument,
    /// Along the axis `first`.
    GroupCount,
    GroupSize,
    /// The operands of the rest are the earlier nodes `first` and `second`.
    Add,
    Subtract,
    Multiply,
    /// Rounds in either direction.
    Divide,
    Min,
    Max,
    /// The smallest interval that contains both.
    Hull,
    /// The most iterations of a loop whose bounds are `first` apart and whose
    /// step is `second`, or `kUnknownTripCount` if nothing limits them.
    TripCount,
    /// `first` times two to the power `second`.
    ShiftLeft,
  };

  bool hasOperands() const { return kind >= Kind::Add; }
  auto operator<=>(const WorkNode &) const = default;

  Kind kind = Kind::Constant;
  uint32_t first = 0;
  uint32_t second = 0;
  WorkInterval constant;
};

/// The value of a node that has operands.
WorkInterval combine(WorkNode::Kind kind, WorkInterval a, WorkInterval b);

struct WorkEstimate {
  /// What a loop counts as when data in memory decides its length.
  static constexpr int64_t kUnknownTripCount = 1 << 14;

  /// The last gives the steps of the longest work-item. A step is one iteration
  /// of an innermost loop, or a kernel without loops. Empty means one step.
  std::vector<WorkNode> nodes;

  /// The bytes of `GridKernel::workEstimate`.
  std::string encode() const;
  /// Reads and verifies the estimate of `kernel`.
  static Result<WorkEstimate> decode(const GridKernel &kernel);

  /// The work of a launch, where a work-item of one step counts as 1. `scratch`
  /// keeps its memory between calls.
  int64_t evaluate(Size3 groupCount, Size3 groupSize,
                   std::span<const std::byte> arguments,
                   std::vector<WorkInterval> &scratch) const;
};

} // namespace multiramp::host

#endif // MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_WORKESTIMATE_H
