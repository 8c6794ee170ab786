// Copies an operand into the order in which register tiles read it:
//
//   B[k, j]     ->     P[j / width, k, j % width]

#include "passes/TransformLoops/Steps.h"

#include "multiramp/IR/LaunchOps.h"
#include "passes/TransformLoops/Support.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

/// Up to this width, a mask in every panel would cost as much as the copy. The
/// last panel gets scalar loops of its own instead.
static constexpr int64_t maxNarrowPanel = 8;

namespace {
class Packing {
public:
  Packing(memref::LoadOp load, scf::ForOp at, const Band &loops,
          scf::ForOp columns, int64_t width)
      : load(load), at(at), columns(columns), width(width),
        levels(llvm::make_filter_range(
            loops, [&](scf::ForOp loop) { return loop != columns; })),
        b(load.getLoc(), at) {}

  void apply() {
    Index count = tripsOf(b, columns), panelCount = ceilDiv(count, width);
    allocatePanels(panelCount);
    if (width > maxNarrowPanel) {
      emitCopy(0, panelCount,
               [&](const Index &first) { return min(count - first, width); });
    } else {
      Index whole = count / width, left = count % width;
      emitCopy(0, whole, [&](const Index &) { return Index(width); });
      if (!left.is(0))
        emitCopy(whole, 1, [&](const Index &) {
          return left;
        })->setAttr(variantAttrName, b.getUnitAttr());
    }
    redirectLoad();
  }

private:
  void allocatePanels(const Index &count) {
    SmallVector<Index> shape = {count};
    for (scf::ForOp loop : levels)
      shape.push_back(tripsOf(b, loop));
    // One more row keeps the panels out of each other's cache sets.
    if (levels.size() == 1)
      shape.back() = shape.back() + 1;
    shape.push_back(width);
    panels = allocateScratch(b, shape, load.getType());
  }

  /// The copy reads in the order of memory.
  Band orderLoops() {
    IndexAnalysis analysis;
    Address address =
        Address::resolve(analysis, load.getMemref(), load.getIndices());
    auto strideOf = [&](scf::ForOp loop) {
      return Stride::of(analysis, address, loop.getInductionVar()).estimate;
    };
    Band order = levels;
    double alongColumns = strideOf(columns);
    auto *denser = llvm::find_if(
        order, [&](scf::ForOp loop) { return strideOf(loop) < alongColumns; });
    order.insert(denser, columns);
    return order;
  }

  /// Copies `count` panels. `lanesFrom` gives the columns of the panel that
  /// starts at a column. Returns the outermost loop.
  Operation *emitCopy(const Index &firstPanel, const Index &count,
                      function_ref<Index(const Index &)> lanesFrom) {
    OpBuilder::InsertionGuard guard(b);
    IRMapping copies;
    Value panel, lane;
    Band independent;
    for (scf::ForOp loop : orderLoops()) {
      if (loop != columns) {
        independent.push_back(enterLoop(b, {b, loop.getUpperBound()}));
        copies.map(loop.getInductionVar(),
                   independent.back().getInductionVar());
        continue;
      }
      independent.push_back(enterLoop(b, count));
      Index number =
          firstPanel + Index(b, independent.back().getInductionVar());
      panel = number.getValue(b);
      Index first = number * width;
      markIndependent(std::exchange(independent, {}));
      independent.push_back(enterLoop(b, lanesFrom(first)));
      lane = independent.back().getInductionVar();
      copies.map(columns.getInductionVar(),
                 (first + Index(b, lane)).getValue(b));
    }
    markIndependent(independent);
    ValueList source, target = {panel};
    for (Value subscript : load.getIndices())
      source.push_back(copyArithmetic(b, subscript, at, copies));
    for (scf::ForOp loop : levels)
      target.push_back(copies.lookup(loop.getInductionVar()));
    target.push_back(lane);
    Value element = memref::LoadOp::create(b, load.getMemref(), source);
    return at->getBlock()->findAncestorOpInBlock(
        *memref::StoreOp::create(b, element, panels, target));
  }

  void redirectLoad() {
    b.setInsertionPoint(load);
    Index column(b, columns.getInductionVar());
    ValueList subscripts = {(column / width).getValue(b)};
    for (scf::ForOp loop : levels)
      subscripts.push_back(loop.getInductionVar());
    subscripts.push_back((column % width).getValue(b));
    load.replaceAllUsesWith(
        memref::LoadOp::create(b, panels, subscripts).getResult());
    load.erase();
  }

  memref::LoadOp load;
  scf::ForOp at, columns;
  int64_t width;
  /// The other loops that the load's subscripts vary with.
  Band levels;
  ImplicitLocOpBuilder b;
  Value panels;
};
} // namespace

void transform::packLoad(memref::LoadOp load, scf::ForOp at, const Band &loops,
                         scf::ForOp columns, int64_t width) {
  Packing(load, at, loops, columns, width).apply();
}
