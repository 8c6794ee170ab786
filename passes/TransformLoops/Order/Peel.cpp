// Splits a loop's iterations where its clamps begin and cease to act:
//
//   for y, x in 0..n               for y, x in 0..1    a[y, max(x - 1, 0)]
//     a[y, max(x - 1, 0)]    ->    for y, x in 1..n    a[y, x - 1]
//
// The borders are variants, and so stay scalar.

#include "passes/TransformLoops/Steps.h"

#include "lib/Analysis/Borders.h"
#include "lib/Analysis/Stage.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Loops.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/TransformLoops/Support.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

/// The outermost loop that can be repeated for each part of `loop`, so that the
/// interior is still a perfect nest. None if that would split a parallel loop.
static scf::ForOp findScope(scf::ForOp loop) {
  scf::ForOp scope = loop;
  for (scf::ForOp outer = loop;
       (outer = dyn_cast<scf::ForOp>(outer->getParentOp()));) {
    IndexAnalysis analysis;
    std::optional<Stage> stage = Stage::match(outer, analysis);
    if (!stage || isDefinedInside(loop.getUpperBound(), outer))
      break;
    size_t position = llvm::find(stage->band, loop) - stage->band.begin();
    Nest nest(outer);
    if (position == stage->band.size() ||
        !findIndependence(nest, stage->band, /*mayTest=*/false,
                          /*mayAccumulate=*/false)
             .loops[position])
      break;
    scope = outer;
  }
  return continuesParent(scope) ? nullptr : scope;
}

void transform::peelBorders(scf::ForOp loop) {
  scf::ForOp scope = findScope(loop);
  if (!scope || scope.getNumResults() != 0)
    return;
  IndexAnalysis analysis(IndexAnalysis::Overflow::Wraps);
  Borders borders = Borders::of(analysis, loop, scope);
  if (borders.clamps.empty())
    return;

  ImplicitLocOpBuilder b(scope.getLoc(), scope);
  auto build = [&](const Polynomial &value) {
    return Index(b, analysis.materialize(b, b.getLoc(), value));
  };
  Index trips = tripsOf(b, loop), first = 0, end = trips;
  for (const Polynomial &each : borders.firsts)
    first = max(build(each), first);
  first = min(first, trips);
  for (const Polynomial &each : borders.ends)
    end = min(build(each), end);
  end = max(end, first);

  auto restrictTo = [&](scf::ForOp part, const Index &from, const Index &to) {
    Value start = from.getValue(b);
    restrictLoop(part, start, (to - from).getValue(b));
  };
  auto addBorder = [&](const Index &from, const Index &to, bool isAfter) {
    if ((to - from).is(0))
      return;
    IRMapping copies;
    Operation *border = scope->clone(copies);
    restrictTo(cast<scf::ForOp>(copies.lookup(loop.getOperation())), from, to);
    border->setAttr(variantAttrName, b.getUnitAttr());
    border->walk([](scf::ForOp each) {
      each->removeAttr(requestAttrName);
      each->removeAttr(scheduleAttrName);
    });
    scope->getBlock()->getOperations().insert(
        std::next(scope->getIterator(), isAfter), border);
  };
  addBorder(0, first, /*isAfter=*/false);
  addBorder(end, trips, /*isAfter=*/true);
  for (auto [clamp, unclamped] : borders.clamps)
    clamp.replaceAllUsesWith(unclamped);
  restrictTo(loop, first, end);
  report(scope, "the borders, where clamps act, are peeled off");
}
