#include "passes/Import/Tensors/Tensors.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;
using namespace multiramp;

/// Whether each result of `op` is a plain sum, whose terms may come in any
/// order.
static bool isSum(linalg::GenericOp op) {
  if (op.getNumDpsInits() != 1)
    return false;
  BlockArgument total = op.getRegionOutputArgs().front();
  Operation *add = op.getBody()->getTerminator()->getOperand(0).getDefiningOp();
  return isa_and_present<arith::AddFOp, arith::AddIOp>(add) &&
         add->hasOneUse() && total.hasOneUse() && *total.user_begin() == add;
}

/// Sorts `loops` by the last subscript of `map` that each moves.
static void sortBySubscripts(MutableArrayRef<unsigned> loops, AffineMap map) {
  auto rankOf = [&](unsigned loop) {
    int64_t side = map.getNumResults() - 1;
    while (side >= 0 && !map.getResult(side).isFunctionOfDim(loop))
      --side;
    return std::pair(side, loop);
  };
  llvm::sort(loops,
             [&](unsigned a, unsigned b) { return rankOf(a) < rankOf(b); });
}

static void orderLoops(RewriterBase &rewriter, linalg::GenericOp op,
                       bool reordersSums) {
  SmallVector<unsigned> order, reductions;
  op.getParallelDims(order);
  op.getReductionDims(reductions);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (maps.empty())
    return;
  // Where iterations store to the same element, the last must remain the last.
  if (!maps.back().isProjectedPermutation(/*allowZeroInResults=*/true) ||
      !llvm::all_of(order, [&](unsigned loop) {
        return llvm::all_of(
            ArrayRef(maps).take_back(op.getNumDpsInits()),
            [&](AffineMap map) { return map.isFunctionOfDim(loop); });
      }))
    return;
  sortBySubscripts(order, maps.back());
  if (reordersSums && isSum(op))
    sortBySubscripts(reductions, maps.front());
  llvm::append_range(order, reductions);
  if (!llvm::is_sorted(order))
    (void)linalg::interchangeGenericOp(rewriter, op, order);
}

/// Upstream loads every operand, which would make a fill look like an update.
static void eraseUnusedLoads(Operation *nest) {
  nest->walk([](memref::LoadOp load) {
    if (load->use_empty())
      load.erase();
  });
}

LogicalResult importing::convertToLoops(ModuleOp module, bool reordersSums) {
  IRRewriter rewriter(module.getContext());
  SmallVector<linalg::LinalgOp> nests;
  module.walk([&](linalg::LinalgOp op) { nests.push_back(op); });
  for (linalg::LinalgOp op : nests) {
    rewriter.setInsertionPoint(op);
    if (auto generic = dyn_cast<linalg::GenericOp>(*op))
      orderLoops(rewriter, generic, reordersSums);
    Operation *before = op->getPrevNode();
    if (failed(linalg::linalgOpToParallelLoops(rewriter, op)))
      return op->emitOpError() << "cannot be turned into loops";
    for (Operation *made = op->getPrevNode(); made != before;) {
      Operation *earlier = made->getPrevNode();
      eraseUnusedLoads(made);
      made = earlier;
    }
    rewriter.eraseOp(op);
  }
  return success();
}
