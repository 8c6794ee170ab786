#include "lib/Analysis/Update.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/Dependence.h"
#include "lib/Analysis/IntegerSystem.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

using namespace mlir;
using namespace multiramp;

std::optional<Update> UpdateFinder::endingAt(memref::StoreOp store) {
  if (!AccessOperands::of(store) || !isElementType(store.getValue().getType()))
    return std::nullopt;
  Update update{nullptr, store, addressOf(store), {}};
  for (Operation *op = store->getPrevNode(); op; op = op->getPrevNode()) {
    update.load = dyn_cast<memref::LoadOp>(op);
    if (update.load && AccessOperands::of(op) &&
        addressOf(op) == update.address)
      return update;
    if (mayTouch(op, update, /*writesOnly=*/true))
      break;
  }
  return std::nullopt;
}

SmallVector<scf::ForOp> UpdateFinder::findHoldingLoops(Update &update) {
  SmallVector<Value> needed(update.store->getOperands().drop_front());
  SmallVector<scf::ForOp> loops;
  for (auto loop = dyn_cast<scf::ForOp>(update.store->getParentOp());
       loop && scope->isAncestor(loop);
       loop = dyn_cast<scf::ForOp>(loop->getParentOp())) {
    Update wider = update;
    if (llvm::any_of(
            needed,
            [&](Value value) { return isDefinedInside(value, loop); }) ||
        mayTouch(loop, wider, /*writesOnly=*/false) ||
        (isGuarded(update.load) && containsOp<CheckOp>(loop)))
      break;
    update = wider;
    needed.push_back(loop.getUpperBound());
    loops.push_back(loop);
  }
  return loops;
}

bool UpdateFinder::mayTouch(Operation *root, Update &update, bool writesOnly) {
  return contains(root, [&](Operation *op) {
    bool matters = AccessOperands::of(op) && op != update.load &&
                   op != update.store &&
                   !(writesOnly && isa<memref::LoadOp>(op));
    return matters ? !isApart(addressOf(op), update) : hasOtherEffects(op);
  });
}

Address UpdateFinder::addressOf(Operation *op) {
  AccessOperands operands = *AccessOperands::of(op);
  return Address::resolve(analysis, operands.memref->get(),
                          operands.indices.getAsOperandRange());
}

bool UpdateFinder::isApart(const Address &other, Update &update) {
  const Address &own = update.address;
  if (!mayOverlap(own.buffer, other.buffer))
    return true;
  if (allowsTests && canTestOverlap(own.buffer, other.buffer, scope)) {
    update.assumed.requireApart(own.buffer, other.buffer);
    return true;
  }
  if (own.buffer != other.buffer || own.mayWrap || other.mayWrap)
    return false;
  // Counting a loop down from its end shows that j < i in a triangular nest.
  auto fromEnd = [&](const Symbol &variable) -> Polynomial {
    scf::ForOp loop = findLoopCountedBy(analysis.sourceOf(variable));
    if (!loop || !isInNormalForm(loop) ||
        analysis.mayWrap(loop.getUpperBound()))
      return variable;
    return analysis.polynomial(loop.getUpperBound()) - 1 - variable;
  };
  return llvm::any_of(
      differencesBetween(analysis, own, other, std::identity()),
      [&](const Polynomial &difference) {
        return cannotBeZero(difference) ||
               llvm::any_of(difference.terms(), [&](const Term &term) {
                 return cannotBeZero(
                     difference.substitute([&](const Symbol &variable) {
                       return variable == term.factors.front()
                                  ? fromEnd(variable)
                                  : variable;
                     }));
               });
      });
}

std::optional<CombiningKind>
multiramp::accumulatingKindOf(memref::AtomicRMWOp op) {
  return op.use_empty() ? combiningKindOf(op.getKind()) : std::nullopt;
}
