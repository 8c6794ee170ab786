#include "lib/Transforms/Rules/SplitAccumulation.h"

#include "lib/IR/Combiners.h"
#include "lib/Transforms/Rules/Rules.h"

using namespace mlir;
using namespace multiramp;

std::optional<SplitAccumulation> SplitAccumulation::of(IndexAnalysis &analysis,
                                                       AccumulateOp sum) {
  if (sum.getMask() ||
      !isReorderable(sum.getKind(), sum.getVectorType(), sum.getFastmath()))
    return std::nullopt;
  FailureOr<RampAccess> access =
      RampAccess::of(analysis, sum, sum.getVectorType().getShape());
  if (failed(access) || access->shape.empty())
    return std::nullopt;
  SplitAccumulation split(analysis, sum, *access);
  for (size_t dim = 0; dim < access->shape.size(); ++dim)
    (access->isUniformAlong(dim) ? split.still : split.moving).push_back(dim);
  return split;
}

Value SplitAccumulation::createStart(OpBuilder &builder) {
  Type type = sum.getVectorType().getElementType();
  if (!moving.empty())
    type = VectorType::get(
        llvm::map_to_vector(moving,
                            [&](int64_t dim) { return access.shape[dim]; }),
        type);
  return createIdentity(builder, sum.getLoc(), sum.getKind(), type);
}

Value SplitAccumulation::createTotals(OpBuilder &builder, Value start) {
  Value lanes = reshapeLanes(builder, sum.getValue(), access.shape);
  if (still.empty())
    return createCombiner(builder, sum.getLoc(), sum.getKind(), start, lanes,
                          withoutValuePromises(sum.getFastmath()));
  return ReduceOp::create(builder, sum.getLoc(), sum.getKind(), lanes, start,
                          still, withoutValuePromises(sum.getFastmath()));
}

void SplitAccumulation::createAccumulation(OpBuilder &builder, Value totals) {
  Location loc = sum.getLoc();
  if (moving.empty())
    totals = vector::BroadcastOp::create(
        builder, loc, VectorType::get(1, totals.getType()), totals);
  AccumulateOp::create(builder, loc, sum.getKind(), totals, sum.getMemref(),
                       access.materialize(*analysis, builder, loc, moving),
                       Value(), withoutValuePromises(sum.getFastmath()),
                       sum.getAtomic());
}
