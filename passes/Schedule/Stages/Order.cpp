// Brings every way of writing a nest to one order: the loops along which its
// stores move, the densest last, and inside them the loops that only
// accumulate. A sum can then stay in a register, and blocks restore any
// locality that the written order had.

#include "passes/Schedule/Steps.h"

#include "lib/Analysis/Stage.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "passes/Schedule/Launches/LoopOrder.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// The least distance by which `loop` moves a store under `scope`; 0 for none.
static double strideOfStores(Nest &nest, Operation *scope, scf::ForOp loop) {
  double least = 0;
  for (const MemoryAccess &access : nest.getAccesses())
    if (access.writes && scope->isAncestor(access.op))
      if (double stride = nest.strideOf(access, loop).estimate;
          stride > 0 && (least == 0 || stride < least))
        least = stride;
  return least;
}

/// Calls `visit` on each band of `function` that has no request, outer ones
/// first. It gives false to have the bands inside visited too.
static void visitBands(Operation *root,
                       function_ref<bool(const Stage &)> visit) {
  for (Operation *loop : findOutermost(root, llvm::IsaPred<scf::ForOp>)) {
    IndexAnalysis analysis;
    std::optional<Stage> stage = Stage::match(loop, analysis);
    if (wantsLanes(loop) || isPlaced(loop))
      continue;
    if (!stage || contains(loop, wantsLanes))
      visitBands(loop, visit);
    else if (!visit(*stage))
      visitBands(stage->band.back(), visit);
  }
}

/// Whether a loop directly in the band would go outside one of the band's own.
static bool hidesBetterOrder(const Stage &stage) {
  auto inner = llvm::make_filter_range(
      scf::ForOp(stage.band.back()).getOps<scf::ForOp>(), [&](scf::ForOp loop) {
        return loop.getNumResults() == 0 &&
               !isDefinedInside(loop.getUpperBound(), stage.getRoot());
      });
  if (inner.empty())
    return false;
  Nest nest(stage.getRoot());
  return llvm::any_of(inner, [&](scf::ForOp child) {
    double own = strideOfStores(nest, child, child);
    return own > 0 && llvm::any_of(stage.band, [&](scf::ForOp loop) {
             double other = strideOfStores(nest, child, loop);
             // A loop over the steps of several sweeps cannot go inside them.
             return other < own && (other > 0 || llvm::hasSingleElement(inner));
           });
  });
}

void schedule::chooseDistribution(func::FuncOp function, const Machine &) {
  visitBands(function, [](const Stage &stage) {
    if (!hidesBetterOrder(stage))
      return false;
    editSchedule(stage.getRoot(),
                 [](Schedule &schedule) { schedule.distributed = true; });
    return true;
  });
}

void schedule::chooseOrder(func::FuncOp function, const Machine &) {
  visitBands(function, [](const Stage &stage) {
    if (stage.band.size() == 1)
      return false;
    Nest nest(stage.getRoot());
    Band points, reductions;
    for (scf::ForOp loop : stage.band)
      (strideOfStores(nest, loop, loop) > 0 ? points : reductions)
          .push_back(loop);
    Band order = points.empty() ? points : orderByDensity(nest, points).loops;
    llvm::append_range(order, reductions);
    if (order == stage.band)
      return false;
    for (auto [position, loop] : llvm::enumerate(order))
      editSchedule(loop, [position = position](Schedule &schedule) {
        schedule.order = position;
      });
    return false;
  });
}
