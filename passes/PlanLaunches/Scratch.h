// Buffers that are allocated inside a GPU kernel, where there is no allocator.
// A small one is private to its work-item. For any other, the host allocates a
// slice for each work-item.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_SCRATCH_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_SCRATCH_H

#include "lib/Transforms/ControlFlow.h"

namespace multiramp::plan {

bool isAllocation(mlir::Operation *op);

/// Whether a loop or branch passes `buffer`, or a view of it, on. If not, the
/// same memory can serve each execution of its allocation.
bool outlivesBlock(mlir::Value buffer);

/// Whether everything that `op` allocates can be private.
bool allocatesOnlyPrivately(mlir::Operation *op);

/// Whether everything that `loop` allocates has one size in all iterations.
bool allocatesUniformly(mlir::Operation *loop);

/// Turns the allocations in `op` into `memref.alloca`.
void prepareAllocations(mlir::Operation *op);

/// The allocations of one launch that are too large to be private.
class Scratch {
public:
  /// `loop` allocates uniformly. Lanes cannot share a slice, so the loops round
  /// such an allocation lose theirs.
  Scratch(mlir::ImplicitLocOpBuilder &b, mlir::scf::ParallelOp loop);

  /// At most `groups`, and few enough that the slices stay of a modest size.
  Index limitGroups(const Index &groups, int64_t groupSize) const;

  void allocate(const Index &items);
  /// Points the allocations in `kernel` at the slice of `item`.
  void assignSlices(mlir::Operation *kernel, const Index &item) const;
  void free() const;

private:
  Index bytesOf(mlir::Operation *allocation) const;

  mlir::ImplicitLocOpBuilder &b;
  Index sliceBytes = 0;
  mlir::Value buffer;
};

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_SCRATCH_H
