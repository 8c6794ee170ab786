// Keeps a local buffer of one element in SSA values. Upstream's mem2reg does
// not enter the regions of `scf` ops.

#include "passes/Simplify/PromoteScalars.h"

#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Walks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace multiramp;

namespace {

class ScalarPromotion {
public:
  explicit ScalarPromotion(Operation *allocation)
      : allocation(allocation), buffer(allocation->getResult(0)) {}

  /// False unless the element is only loaded and stored, and each store lies
  /// only in ops that can carry a value.
  bool analyze();
  void promote();

private:
  bool isReadFirst(Block &block, Operation *after, bool isReadLater);
  Value promoteIn(Block &block, Value current, bool isReadLater);
  Value promoteThrough(Operation *op, Value current, bool isReadLater);

  Operation *allocation;
  Value buffer;
  /// For each block, the accesses in it and the ops that contain one, in order.
  DenseMap<Block *, SmallVector<Operation *>> relevant;
  DenseSet<Operation *> containsStore;
};

} // namespace

bool ScalarPromotion::analyze() {
  auto type = cast<MemRefType>(buffer.getType());
  if (!type.hasStaticShape() ||
      llvm::any_of(type.getShape(), [](int64_t size) { return size != 1; }) ||
      !isElementType(type.getElementType()))
    return false;
  DenseSet<Operation *> seen;
  for (Operation *user : buffer.getUsers()) {
    bool isStore = isa<memref::StoreOp>(user);
    // Any other subscript is a mistake that a check has yet to report.
    if (!isa<memref::LoadOp, memref::StoreOp, memref::DeallocOp>(user) ||
        !llvm::all_of(user->getOperands().drop_front(isStore ? 2 : 1),
                      [](Value index) { return isZeroInteger(index); }))
      return false;
    for (Operation *op = user; op != allocation->getParentOp();
         op = op->getParentOp()) {
      if (isStore && op != user && (!isEntered(op) || isParallel(op)))
        return false;
      if (isStore)
        containsStore.insert(op);
      if (seen.insert(op).second)
        relevant[op->getBlock()].push_back(op);
    }
  }
  for (auto &[block, ops] : relevant)
    llvm::sort(ops, std::mem_fn(&Operation::isBeforeInBlock));
  return allocation->getParentRegion()->hasOneBlock();
}

/// Whether the element may be read before it is written, from the start of
/// `block` or from the op after `after`.
bool ScalarPromotion::isReadFirst(Block &block, Operation *after,
                                  bool isReadLater) {
  auto found = relevant.find(&block);
  ArrayRef<Operation *> ops =
      found != relevant.end() ? found->second : ArrayRef<Operation *>();
  if (after)
    ops = ops.drop_front(llvm::find(ops, after) - ops.begin() + 1);
  for (Operation *op : ops) {
    if (isa<memref::LoadOp, memref::StoreOp>(op))
      return isa<memref::LoadOp>(op);
    for (Region &region : op->getRegions())
      for (Block &inner : region)
        if (isReadFirst(inner, nullptr, false))
          return true;
  }
  return isReadLater;
}

/// Gives the element after `op`, which has regions. `op` passes it on only if
/// it stores it and something may read that.
Value ScalarPromotion::promoteThrough(Operation *op, Value current,
                                      bool isReadLater) {
  bool isLoop = !isa<scf::IfOp>(op);
  bool carries =
      containsStore.contains(op) &&
      (isReadLater ||
       (isLoop && llvm::any_of(op->getRegions(), [&](Region &region) {
          return isReadFirst(region.front(), nullptr, false);
        })));
  if (!carries) {
    for (Region &region : op->getRegions())
      for (Block &block : region)
        promoteIn(block, current, false);
    return current;
  }

  IRRewriter rewriter(op);
  OperationState state(op->getLoc(), op->getName(), op->getOperands(),
                       op->getResultTypes(), op->getAttrs());
  state.addTypes(current.getType());
  if (isLoop)
    state.addOperands(current);
  for (Region &region : op->getRegions()) {
    scf::IfOp::ensureTerminator(region, rewriter, op->getLoc());
    Block &block = region.front();
    Value start = isLoop ? block.addArgument(current.getType(), buffer.getLoc())
                         : current;
    Value end = promoteIn(block, start, true);
    block.getTerminator()->insertOperands(
        block.getTerminator()->getNumOperands(), end);
    state.addRegion()->takeBody(region);
  }
  Operation *wider = rewriter.create(state);
  op->replaceAllUsesWith(wider->getResults().drop_back());
  // It is erased at the end, since `relevant` still lists it.
  return wider->getResults().back();
}

Value ScalarPromotion::promoteIn(Block &block, Value current,
                                 bool isReadLater) {
  for (Operation *op : relevant.lookup(&block)) {
    if (auto store = dyn_cast<memref::StoreOp>(op))
      current = store.getValue();
    else if (isa<memref::LoadOp>(op))
      op->getResult(0).replaceAllUsesWith(current);
    else if (op->getNumRegions() != 0)
      current =
          promoteThrough(op, current, isReadFirst(block, op, isReadLater));
  }
  return current;
}

void ScalarPromotion::promote() {
  OpBuilder builder(allocation);
  Value zero = arith::ConstantOp::create(
      builder, buffer.getLoc(),
      builder.getZeroAttr(getElementTypeOrSelf(buffer)));
  promoteIn(*allocation->getBlock(), zero, false);
  for (auto &[block, ops] : relevant)
    for (Operation *op : ops)
      if (op->getNumRegions() == 0 || op->getRegion(0).empty())
        op->erase();
  allocation->erase();
}

bool multiramp::promoteScalars(Operation *root) {
  SmallVector<Operation *> allocations;
  root->walk([&](Operation *op) {
    if (isa<memref::AllocOp, memref::AllocaOp>(op))
      allocations.push_back(op);
  });
  bool changed = false;
  for (Operation *allocation : allocations)
    if (ScalarPromotion promotion(allocation); promotion.analyze()) {
      promotion.promote();
      changed = true;
    }
  return changed;
}
