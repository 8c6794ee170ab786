#include "passes/TransformLoops/Support.h"

#include "lib/Analysis/Allocations.h"
#include "lib/Analysis/Stage.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;

void transform::report(Operation *op, const Twine &done) {
  if (wantsRemarks(op))
    emitTaggedRemark(op->getLoc(), RemarkTag::Schedule) << done;
}

void transform::silenceRequests(Operation *version) {
  if (contains(version, hasUsersRequest))
    version->setAttr(variantAttrName, UnitAttr::get(version->getContext()));
}

scf::ForOp transform::enterLoop(ImplicitLocOpBuilder &b, const Index &trips) {
  scf::ForOp loop = emitFor(b, 0, trips, 1, {}, [](const Index &, ValueRange) {
    return ValueList();
  });
  b.setInsertionPoint(loop.getBody()->getTerminator());
  return loop;
}

Value transform::allocateScratch(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes,
                                 Type element) {
  constexpr int64_t alignment = 64;
  SmallVector<int64_t> shape;
  ValueList dynamicSizes;
  for (const Index &size : sizes) {
    shape.push_back(size.isConstant() ? size.getConstant()
                                      : ShapedType::kDynamic);
    if (!size.isConstant())
      dynamicSizes.push_back(size.getValue(b));
  }
  return memref::AllocaOp::create(b, MemRefType::get(shape, element),
                                  dynamicSizes, b.getI64IntegerAttr(alignment));
}

Index transform::estimateProduct(ArrayRef<Index> factors) {
  constexpr int64_t most = int64_t{1} << 31;
  Index all = 1;
  for (const Index &factor : factors) {
    Index bounded = clamp(factor, 0, most);
    all = all.is(1) ? bounded : min(all * bounded, most);
  }
  return all;
}

Index transform::tripsOf(ImplicitLocOpBuilder &b, scf::ForOp loop) {
  Index trips(b, loop.getUpperBound());
  return IndexAnalysis().range(loop.getUpperBound()).min >= 0 ? trips
                                                              : max(trips, 0);
}

Index transform::sizeOf(ImplicitLocOpBuilder &b, Value buffer, unsigned dim) {
  Operation *origin = buffer.getDefiningOp();
  if (!origin || !isAllocation(origin))
    return {b, b.createOrFold<memref::DimOp>(buffer, dim)};
  return {b, getValueOrCreateConstantIndexOp(b, b.getLoc(),
                                             sizesOfAllocation(origin)[dim])};
}

Index transform::estimateSliceBytes(ImplicitLocOpBuilder &b, Value buffer,
                                    ArrayRef<unsigned> fixed) {
  auto type = cast<MemRefType>(buffer.getType());
  SmallVector<Index> factors = {elementByteSize(type)};
  for (unsigned dim : llvm::seq<unsigned>(type.getRank()))
    if (!llvm::is_contained(fixed, dim))
      factors.push_back(sizeOf(b, buffer, dim));
  return estimateProduct(factors);
}

Value transform::copyArithmetic(OpBuilder &builder, Value value,
                                Operation *scope, IRMapping &copies) {
  SmallVector<Value> pending = {value};
  while (!pending.empty()) {
    Operation *op = pending.back().getDefiningOp();
    auto isMissing = [&](Value each) {
      return each.getDefiningOp() && isDefinedInside(each, scope) &&
             !copies.contains(each);
    };
    if (!isMissing(pending.back()))
      pending.pop_back();
    else if (auto missing = llvm::find_if(op->getOperands(), isMissing);
             missing != op->operand_end())
      pending.push_back(*missing);
    else
      builder.clone(*op, copies);
  }
  return copies.lookupOrDefault(value);
}

void transform::delayDeallocations(Operation *first, Operation *last) {
  for (Operation &op : llvm::make_early_inc_range(
           llvm::make_range(first->getIterator(), last->getIterator())))
    if (isa<memref::DeallocOp>(op))
      op.moveAfter(last);
}

void transform::eraseAllocation(Operation *allocation) {
  for (Operation *user : llvm::make_early_inc_range(allocation->getUsers()))
    user->erase();
  allocation->erase();
}

void transform::markIndependent(ArrayRef<scf::ForOp> loops) {
  for (auto [dimension, loop] : llvm::enumerate(loops)) {
    setParallelDimension(loop, dimension);
    loop->removeAttr(unprovedAttrName);
  }
}
