#include "passes/Schedule/Requests/Candidates.h"

#include "lib/IR/Loops.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

static bool isScalarWithoutRequest(Operation *loop) {
  auto isTaken = [](Operation *op) {
    return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<VectorType>) ||
           wantsLanes(op);
  };
  return !contains(loop, isTaken) && !containsOtherEffects(loop);
}

/// A request around a launch would take its threads away.
static bool beginsLaunch(scf::ForOp loop) {
  for (Operation *op = loop->getParentOp(); op; op = op->getParentOp())
    if (isParallel(op))
      return false;
  return isParallel(loop);
}

SmallVector<LoopChain> schedule::findChains(Operation *root) {
  SmallVector<scf::ForOp> loops;
  DenseMap<Operation *, int> children;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto loop = dyn_cast<scf::ForOp>(op);
    if (loop)
      ++children[op->getParentOfType<scf::ForOp>()];
    if (wantsLanes(op) || isa<gpu::GPUFuncOp>(op))
      return WalkResult::skip();
    if (loop)
      loops.push_back(loop);
    return WalkResult::advance();
  });

  SmallVector<LoopChain> chains;
  for (scf::ForOp loop : loops) {
    if (children.lookup(loop) != 0 || !isScalarWithoutRequest(loop))
      continue;
    LoopChain &chain = chains.emplace_back(LoopChain{loop});
    while (!beginsLaunch(chain.back())) {
      auto outer = chain.back()->getParentOfType<scf::ForOp>();
      if (!outer || children[outer] != 1 || !isScalarWithoutRequest(outer))
        break;
      chain.push_back(outer);
    }
  }
  return chains;
}

SmallVector<const NestLoop *> schedule::findCandidates(Nest &nest,
                                                       const LoopChain &chain) {
  SmallVector<MemoryAccess, 0> accesses = nest.getCommutingAccesses();
  auto mayRunAsLanes = [&](const NestLoop &loop) {
    // The test would come just before the loop, where more is known.
    RuntimeTest test;
    return isInNormalForm(loop.op) &&
           llvm::all_of(loop.recurrences,
                        std::mem_fn(&Recurrence::allowsLanes)) &&
           (isParallel(loop.op) ||
            !DependenceAnalysis(nest.getAnalysis(), loop.op, accesses)
                 .findCarried(loop.op, loop.op, &test));
  };
  SmallVector<const NestLoop *> candidates;
  for (scf::ForOp op : chain)
    if (const NestLoop *loop = nest.loopAt(op);
        loop && loop->trips.max > 1 && mayRunAsLanes(*loop))
      candidates.push_back(loop);
  return candidates;
}
