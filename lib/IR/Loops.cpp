#include "lib/IR/Loops.h"

using namespace mlir;
using namespace multiramp;

int64_t multiramp::getParallelDimension(Operation *loop) {
  auto dimension = loop->getAttrOfType<IntegerAttr>(parallelAttrName);
  return dimension ? dimension.getInt() : 0;
}

void multiramp::setParallelDimension(Operation *loop, int64_t dimension) {
  loop->setAttr(parallelAttrName,
                mlir::Builder(loop).getI64IntegerAttr(dimension));
}

LogicalResult multiramp::verifyParallelDimension(Operation *op) {
  auto dimension = op->getAttrOfType<IntegerAttr>(parallelAttrName);
  if (isa<scf::ForOp>(op) && dimension &&
      dimension.getType().isSignlessInteger(64) && dimension.getInt() >= 0)
    return success();
  return op->emitError() << parallelAttrName
                         << " belongs on an scf.for, and takes the position of "
                            "a dimension";
}

bool multiramp::continuesParent(Operation *loop) {
  Operation *parent = loop->getParentOp();
  return getParallelDimension(loop) > 0 && isParallel(parent) &&
         getParallelDimension(parent) == getParallelDimension(loop) - 1;
}

SmallVector<scf::ForOp> multiramp::dimensionsOf(scf::ForOp first) {
  SmallVector<scf::ForOp> dimensions = {first};
  for (size_t k = 0; k < dimensions.size(); ++k) {
    auto inner = dimensions[k].getOps<scf::ForOp>();
    if (auto next = llvm::find_if(inner, continuesParent); next != inner.end())
      dimensions.push_back(*next);
  }
  return dimensions;
}

bool multiramp::isInNormalForm(scf::ForOp loop) {
  return loop.getInductionVar().getType().isIndex() && !loop.getUnsignedCmp() &&
         isZeroInteger(loop.getLowerBound()) && isOneInteger(loop.getStep());
}
