// The rewrites are in lib/Transforms/Normalize, since the passes that can run
// without this one apply them to single nests.

#include "multiramp/Passes/Normalize.h"

#include "lib/IR/Loops.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Loops.h"
#include "lib/Transforms/Normalize/Normalize.h"
#include "lib/Transforms/Structure/Structure.h"
#include "multiramp/IR/Dialect.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp {
#define GEN_PASS_DEF_NORMALIZEPASS
#include "multiramp/Passes/Normalize.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;

/// The trip count of a grid-stride loop would cost each work-item a division.
static bool startsNest(Operation *op) {
  return isa<scf::ParallelOp>(op) ||
         (isa<scf::ForOp>(op) &&
          (wantsLanes(op) || !op->getParentOfType<gpu::GPUFuncOp>()));
}

static void expandHostCopies(Operation *root) {
  IRRewriter rewriter(root->getContext());
  root->walk([&](memref::CopyOp copy) {
    if (llvm::all_of(copy->getOperandTypes(), llvm::IsaPred<MemRefType>) &&
        !copy->getParentOfType<gpu::GPUFuncOp>())
      for (auto [dimension, loop] : llvm::enumerate(expandCopy(copy, rewriter)))
        setParallelDimension(loop, dimension);
  });
}

namespace {
struct Normalize : multiramp::impl::NormalizePassBase<Normalize> {
  using Base::Base;

  void runOnOperation() override {
    Operation *root = getOperation();
    if (failed(normalizeStructure(root)))
      return signalPassFailure();
    normalizeSearches(root, /*onlyRequested=*/false);
    if (expandCopies)
      expandHostCopies(root);
    for (Operation *loop : findOutermost(root, startsNest))
      if (failed(normalizeNest(loop)))
        return signalPassFailure();
  }
};
} // namespace
