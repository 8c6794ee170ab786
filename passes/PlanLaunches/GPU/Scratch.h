// Memory for the buffers that a GPU kernel allocates; see Allocations.h.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_GPU_SCRATCH_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_GPU_SCRATCH_H

#include "lib/Analysis/Band.h"
#include "lib/Transforms/ControlFlow.h"

namespace multiramp::plan {

/// Turns the allocations in `op` into `memref.alloca`.
void prepareAllocations(mlir::Operation *op);

/// A grid is kept small enough that its slices take about this much.
inline constexpr int64_t usualScratchBytes = int64_t{64} << 20;

/// What one execution of `allocation` takes of a buffer of bytes.
Index countSliceBytes(mlir::ImplicitLocOpBuilder &b,
                      mlir::Operation *allocation);

/// The bytes of `buffer` from `offset` on, with the type of `allocation`.
mlir::Value createSlice(mlir::ImplicitLocOpBuilder &b, mlir::Value buffer,
                        const Index &offset, mlir::Operation *allocation);

/// The allocations of one launch that are too large to be private.
class Scratch {
public:
  /// `loops` fit in a kernel. Lanes cannot share a slice, so the loops around
  /// such an allocation lose theirs.
  Scratch(mlir::ImplicitLocOpBuilder &b, const Band &loops);

  /// At most `groups`, and few enough that the slices stay of a modest size.
  Index limitGroups(const Index &groups, int64_t groupSize) const;

  void allocate(const Index &items);
  /// Points the allocations in `kernel` at the slice of `item`.
  void assignSlices(mlir::Operation *kernel, const Index &item) const;
  void free() const;

private:
  mlir::ImplicitLocOpBuilder &b;
  Index sliceBytes = 0;
  mlir::Value buffer;
};

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_GPU_SCRATCH_H
