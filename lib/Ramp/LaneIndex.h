#ifndef MULTIRAMP_LIB_RAMP_LANEINDEX_H
#define MULTIRAMP_LIB_RAMP_LANEINDEX_H

#include "lib/Ramp/MultiRamp.h"

namespace multiramp {

/// A MultiRamp plus a constant offset for each lane. It represents indices that
/// are not quite ramps but still have a known span. For example,
/// `(2x + 1 + [0..4)) / 2` is x plus 0, 1, 1, 2. The table of offsets is empty
/// whenever a ramp alone can represent the index.
class LaneIndex {
public:
  explicit LaneIndex(MultiRamp ramp) : linear(std::move(ramp)) {}

  /// Lane i is `ramp.lane(i) + offsets[i]`. A scalar `ramp` is broadcast to
  /// every lane.
  static llvm::FailureOr<LaneIndex> get(const MultiRamp &ramp,
                                        llvm::ArrayRef<int64_t> offsets);

  bool isRamp() const { return table.empty(); }
  const MultiRamp &ramp() const { return linear; }
  llvm::ArrayRef<int64_t> offsets() const { return table; }

  int64_t lanes() const { return linear.lanes(); }
  Polynomial lane(int64_t position) const;
  bool isUniform() const { return isRamp() && linear.isUniform(); }
  Interval range() const;

  llvm::FailureOr<LaneIndex> add(const LaneIndex &other) const;
  llvm::FailureOr<LaneIndex> mul(const Polynomial &factor) const;
  llvm::FailureOr<LaneIndex> floorDiv(int64_t divisor) const;
  llvm::FailureOr<LaneIndex> mod(int64_t divisor) const;

  /// Behaves like `vector.transpose` on a value of `shape`.
  llvm::FailureOr<LaneIndex> transpose(llvm::ArrayRef<int64_t> shape,
                                       llvm::ArrayRef<int64_t> order) const;
  /// Behaves like `vector.broadcast`.
  llvm::FailureOr<LaneIndex> broadcast(llvm::ArrayRef<int64_t> from,
                                       llvm::ArrayRef<int64_t> to) const;

private:
  /// The base, and the part of each stride that is not constant.
  MultiRamp symbolicPart() const;
  /// The constant that each lane adds to the symbolic part.
  llvm::FailureOr<llvm::SmallVector<int64_t>> constantPart() const;

  struct Division;
  llvm::FailureOr<Division> divideLanes(int64_t divisor) const;

  using Regroup = llvm::function_ref<Dimensions(llvm::ArrayRef<Dimensions>)>;
  using Shuffle = llvm::function_ref<LaneList()>;
  llvm::FailureOr<LaneIndex> rearrange(llvm::ArrayRef<int64_t> shape,
                                       Regroup regroup, Shuffle shuffle) const;

  MultiRamp linear;
  llvm::SmallVector<int64_t, 0> table;
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_RAMP_LANEINDEX_H
