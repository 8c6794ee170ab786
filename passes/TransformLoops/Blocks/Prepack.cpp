// Packs a constant operand while compiling, so that no call has to. The whole
// of it becomes a new global, in the order in which register tiles read it:
//
//   W[k, j]     ->     P[j / width, k, j % width]

#include "lib/IR/Elements.h"
#include "lib/IR/Weights.h"
#include "passes/TransformLoops/Steps.h"
#include "passes/TransformLoops/Support.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

namespace {
/// The elements of a global that a load reads: a box, in which the last side is
/// that of the columns.
struct ReadBox {
  int64_t first = 0;
  SmallVector<CopiedDimension> sides;
};
} // namespace

/// Nothing unless the box is known, lies within `elements`, and is no larger.
static std::optional<ReadBox> findReadBox(IndexAnalysis &analysis,
                                          const Address &address,
                                          const Band &loops, int64_t elements) {
  ReadBox box;
  Polynomial rest = address.linear(analysis);
  Polynomial lowest, highest, count = 1;
  for (scf::ForOp loop : loops) {
    Symbol counter = analysis.variableFor(loop.getInductionVar());
    FailureOr<Polynomial> stride = rest.coefficientOf(counter);
    std::optional<int64_t> trips = getConstantIntValue(loop.getUpperBound());
    if (failed(stride) || !stride->asConstant() || trips.value_or(0) < 1)
      return std::nullopt;
    box.sides.push_back({*trips, *stride->asConstant(), 0});
    rest = rest - *stride * counter;
    Polynomial &end = box.sides.back().sourceStride < 0 ? lowest : highest;
    end = end + *stride * (*trips - 1);
    count = count * *trips;
  }
  auto isWithin = [&](const Polynomial &value) {
    int64_t number = value.asConstant().value_or(-1);
    return number >= 0 && number < elements;
  };
  if (!isWithin(rest + lowest) || !isWithin(rest + highest) ||
      !isWithin(count - 1))
    return std::nullopt;
  box.first = *rest.asConstant();
  return box;
}

static void fillPanels(const char *source, char *target, ReadBox box,
                       MemRefType type) {
  int64_t bytes = elementByteSize(type), width = type.getShape().back();
  SmallVector<int64_t> strides = computeStrides(type.getShape());
  for (auto [side, stride] : llvm::zip(box.sides, llvm::drop_begin(strides)))
    side.targetStride = stride;
  CopiedDimension &columns = box.sides.back();
  for (int64_t first = 0, count = columns.size; first < count; first += width) {
    columns.size = std::min(width, count - first);
    copyElements(source + (box.first + first * columns.sourceStride) * bytes,
                 target + first / width * strides.front() * bytes, bytes,
                 box.sides);
  }
}

/// Nests that read the same weights in the same way share their panels.
static memref::GlobalOp findOrMakePanels(memref::GlobalOp weights,
                                         const ReadBox &box, int64_t width) {
  std::string name = llvm::formatv("{0}.packed.{1}.at{2}", weights.getName(),
                                   width, box.first);
  SmallVector<int64_t> shape = {
      llvm::divideCeilSigned(box.sides.back().size, width)};
  for (const CopiedDimension &side : box.sides) {
    name += llvm::formatv(".{0}by{1}", side.size, side.sourceStride);
    shape.push_back(side.size);
  }
  shape.back() = width;
  if (Operation *known =
          SymbolTable::lookupSymbolIn(weights->getParentOp(), name))
    return dyn_cast<memref::GlobalOp>(known);

  auto type = MemRefType::get(shape, weights.getType().getElementType());
  const char *source = findRawBytes(weights.getInitialValueAttr())->data();
  Attribute panels =
      makeWeights(RankedTensorType::get(shape, type.getElementType()),
                  [&](MutableArrayRef<char> to) {
                    fillPanels(source, to.data(), box, type);
                  });
  OpBuilder b(weights);
  return memref::GlobalOp::create(
      b, weights.getLoc(), name, b.getStringAttr("private"), type, panels,
      /*constant=*/true, b.getI64IntegerAttr(SharedBytes::kAlignment));
}

bool transform::packConstant(memref::LoadOp load, scf::ForOp root,
                             const Band &loops, scf::ForOp columns,
                             int64_t width) {
  IndexAnalysis analysis;
  Address address =
      Address::resolve(analysis, load.getMemref(), load.getIndices());
  auto use = address.buffer.getDefiningOp<memref::GetGlobalOp>();
  auto weights = use ? SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
                           use, use.getNameAttr())
                     : nullptr;
  if (!weights || !weights.getConstant() ||
      !findRawBytes(weights.getInitialValueAttr()) ||
      weights.getType().getElementType() != load.getType())
    return false;
  Band order(llvm::make_filter_range(
      loops, [&](scf::ForOp loop) { return loop != columns; }));
  order.push_back(columns);
  std::optional<ReadBox> box =
      findReadBox(analysis, address, order, weights.getType().getNumElements());
  memref::GlobalOp panels =
      box ? findOrMakePanels(weights, *box, width) : nullptr;
  if (!panels)
    return false;

  ImplicitLocOpBuilder b(load.getLoc(), root);
  Value packed =
      memref::GetGlobalOp::create(b, panels.getType(), panels.getName());
  b.setInsertionPoint(load);
  Index column(b, columns.getInductionVar());
  ValueList subscripts = {(column / width).getValue(b)};
  for (scf::ForOp loop : ArrayRef(order).drop_back())
    subscripts.push_back(loop.getInductionVar());
  subscripts.push_back((column % width).getValue(b));
  load.replaceAllUsesWith(
      memref::LoadOp::create(b, packed, subscripts).getResult());
  load.erase();
  return true;
}
