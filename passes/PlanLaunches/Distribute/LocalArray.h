// Tiles in local memory. Their rows are padded, so that the work-items of one
// access meet in as few banks as possible.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_LOCALARRAY_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_LOCALARRAY_H

#include "lib/Ramp/Distribution.h"
#include "passes/PlanLaunches/Distribute/Group.h"

namespace multiramp::plan {

/// The passes through the banks when each work-item accesses `length` elements
/// at each of its `addresses`, in an array whose rows are `pitch` apart.
int64_t countPasses(const Distribution &addresses, int64_t length,
                    int64_t elementBytes, int64_t pitch);

/// The distance between rows of `columns` elements that `cost` likes best,
/// with no padding or one of `paddingBytes`.
int64_t choosePitch(int64_t columns, int64_t elementBytes,
                    llvm::ArrayRef<int64_t> paddingBytes,
                    llvm::function_ref<int64_t(int64_t pitch)> cost);

/// The elements at constant offsets from `base`. Neighbours share one access.
class LocalElements {
public:
  LocalElements(const Group &group, mlir::Value array, const Index &base,
                llvm::ArrayRef<int64_t> offsets);

  /// Emits the access that has this element, unless it is there already.
  mlir::Value load(int64_t offset);

  /// One value for each of `offsets`, which has no two alike.
  void store(llvm::ArrayRef<int64_t> offsets, mlir::ValueRange values);

private:
  /// The first offset and the length of the access that has `offset`.
  std::pair<int64_t, int64_t> findAccess(int64_t offset) const;

  mlir::ImplicitLocOpBuilder &b;
  mlir::Value array;
  Index base;
  int64_t widest;
  llvm::DenseMap<int64_t, mlir::Value> elements;
};

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_LOCALARRAY_H
