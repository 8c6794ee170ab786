#include "passes/PlanLaunches/SerialLoops.h"

#include "passes/PlanLaunches/Combiner.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

scf::ForOp plan::convertToSerialLoops(scf::ParallelOp loop) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Block *body = loop.getBody();
  auto moveBody = [&](OpBuilder &at, Location loc, ValueRange variables,
                      ValueRange carried) {
    Operation *reduce = body->getTerminator();
    for (auto [old, variable] :
         llvm::zip_equal(body->getArguments(), variables))
      old.replaceAllUsesWith(variable);
    at.getBlock()->getOperations().splice(at.getInsertionPoint(),
                                          body->getOperations(), body->begin(),
                                          reduce->getIterator());
    ImplicitLocOpBuilder inner(loc, at);
    ValueList next =
        Combiner(loop).combine(inner, carried, reduce->getOperands());
    return scf::ValueVector(next.begin(), next.end());
  };
  scf::LoopNest nest = scf::buildLoopNest(
      b, loop.getLoc(), loop.getLowerBound(), loop.getUpperBound(),
      loop.getStep(), loop.getInitVals(), moveBody);
  loop.replaceAllUsesWith(nest.results);
  loop.erase();
  return nest.loops.front();
}
