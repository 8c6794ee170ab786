// Copies an operand into the order in which register tiles read it:
//
//   B[k, j]     ->     P[j / width, k, j % width]

#include "passes/TransformLoops/Steps.h"

#include "passes/TransformLoops/Support.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

void transform::packLoad(memref::LoadOp load, scf::ForOp at, const Band &loops,
                         scf::ForOp columns, int64_t width) {
  IndexAnalysis analysis;
  Address address =
      Address::resolve(analysis, load.getMemref(), load.getIndices());
  auto strideOf = [&](scf::ForOp loop) {
    return Stride::of(analysis, address, loop.getInductionVar()).estimate;
  };
  Band levels(llvm::make_filter_range(
      loops, [&](scf::ForOp loop) { return loop != columns; }));

  ImplicitLocOpBuilder b(load.getLoc(), at);
  Index columnCount = tripsOf(b, columns);
  SmallVector<Index> shape = {ceilDiv(columnCount, width)};
  for (scf::ForOp loop : levels)
    shape.push_back(tripsOf(b, loop));
  // One more row keeps the panels out of each other's cache sets.
  if (levels.size() == 1)
    shape.back() = shape.back() + 1;
  shape.push_back(width);
  Value panels = allocateScratch(b, shape, load.getType());

  // The copy reads in the order of memory.
  Band order = levels;
  auto alongColumns = strideOf(columns);
  auto *denser = llvm::find_if(
      order, [&](scf::ForOp loop) { return strideOf(loop) < alongColumns; });
  order.insert(denser, columns);
  IRMapping copies;
  Value panel, lane;
  Band independent;
  for (scf::ForOp loop : order) {
    if (loop != columns) {
      independent.push_back(enterLoop(b, {b, loop.getUpperBound()}));
      copies.map(loop.getInductionVar(), independent.back().getInductionVar());
      continue;
    }
    independent.push_back(enterLoop(b, shape.front()));
    panel = independent.back().getInductionVar();
    Index first = Index(b, panel) * width;
    markIndependent(std::exchange(independent, {}));
    independent.push_back(enterLoop(b, min(columnCount - first, width)));
    lane = independent.back().getInductionVar();
    copies.map(columns.getInductionVar(), (first + Index(b, lane)).getValue(b));
  }
  markIndependent(independent);
  ValueList source, target = {panel};
  for (Value subscript : load.getIndices())
    source.push_back(copyArithmetic(b, subscript, at, copies));
  for (scf::ForOp loop : levels)
    target.push_back(copies.lookup(loop.getInductionVar()));
  target.push_back(lane);
  memref::StoreOp::create(
      b, memref::LoadOp::create(b, load.getMemref(), source), panels, target);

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
