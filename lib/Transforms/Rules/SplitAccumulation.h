#ifndef MULTIRAMP_LIB_TRANSFORMS_RULES_SPLITACCUMULATION_H
#define MULTIRAMP_LIB_TRANSFORMS_RULES_SPLITACCUMULATION_H

#include "lib/Analysis/AccumulationPlan.h"

namespace multiramp {

/// An unmasked, reorderable `mr.accumulate` as two steps: a reduction along the
/// dimensions where its address stands still, and an accumulation of the
/// totals.
class SplitAccumulation {
public:
  static std::optional<SplitAccumulation> of(IndexAnalysis &analysis,
                                             AccumulateOp sum);

  const RampAccess &getAccess() const { return access; }
  llvm::ArrayRef<int64_t> getStillDims() const { return still; }

  mlir::Value createStart(mlir::OpBuilder &builder);
  mlir::Value createTotals(mlir::OpBuilder &builder, mlir::Value start);
  void createAccumulation(mlir::OpBuilder &builder, mlir::Value totals);

private:
  SplitAccumulation(IndexAnalysis &analysis, AccumulateOp sum,
                    RampAccess access)
      : analysis(&analysis), sum(sum), access(std::move(access)) {}

  IndexAnalysis *analysis;
  AccumulateOp sum;
  RampAccess access;
  Shape still, moving;
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_TRANSFORMS_RULES_SPLITACCUMULATION_H
