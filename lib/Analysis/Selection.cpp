#include "lib/Analysis/Selection.h"

#include "lib/IR/Combiners.h"
#include "lib/IR/Elements.h"

using namespace mlir;
using namespace multiramp;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

namespace {
struct KeyOrder {
  bool prefersGreater, allowsEqual, isUnsigned;
};
} // namespace

/// What `candidate compare best` asks when it gives `outcome`. A comparison of
/// floats that is true for NaN does not order them.
static std::optional<KeyOrder> orderOf(Operation *compare, bool outcome) {
  if (auto integers = dyn_cast<arith::CmpIOp>(compare)) {
    using enum CmpIPredicate;
    CmpIPredicate predicate = integers.getPredicate();
    if (!outcome)
      predicate = arith::invertPredicate(predicate);
    auto is = [&](auto... any) { return ((predicate == any) || ...); };
    if (is(eq, ne))
      return std::nullopt;
    return KeyOrder{is(sgt, sge, ugt, uge), is(sge, sle, uge, ule),
                    is(ugt, uge, ult, ule)};
  }
  using enum CmpFPredicate;
  CmpFPredicate predicate = cast<arith::CmpFOp>(compare).getPredicate();
  auto is = [&](auto... any) { return ((predicate == any) || ...); };
  if (outcome ? !is(OGT, OGE, OLT, OLE) : !is(UGT, UGE, ULT, ULE))
    return std::nullopt;
  return KeyOrder{is(OGT, OGE, ULT, ULE), is(OGE, OLE, UGT, ULT), false};
}

static CombiningKind extremumFor(KeyOrder order) {
  using enum CombiningKind;
  if (order.prefersGreater)
    return order.isUnsigned ? MAXUI : MAXSI;
  return order.isUnsigned ? MINUI : MINSI;
}

static CmpIPredicate strictPredicateFor(KeyOrder order) {
  using enum CmpIPredicate;
  if (order.prefersGreater)
    return order.isUnsigned ? ugt : sgt;
  return order.isUnsigned ? ult : slt;
}

/// Adds the carried values that the users of `selection.test` replace, and
/// settles on which outcome they do. False if a user does anything else.
static bool addSelected(Selection &selection, scf::ForOp loop) {
  std::optional<bool> replacesIf;
  for (OpOperand &use : selection.test.getUses()) {
    auto select = dyn_cast<arith::SelectOp>(use.getOwner());
    if (!select || use.getOperandNumber() != 0 || !select->hasOneUse() ||
        *select->user_begin() != loop.getBody()->getTerminator())
      return false;
    unsigned position = select->use_begin()->getOperandNumber();
    Value running = loop.getRegionIterArg(position);
    bool isKey = position == selection.positions.front();
    bool outcome = select.getFalseValue() == running;
    if ((!outcome && select.getTrueValue() != running) ||
        (!isKey && !running.hasOneUse()) || !isElementType(running.getType()) ||
        std::exchange(replacesIf, outcome).value_or(outcome) != outcome)
      return false;
    if (!isKey)
      selection.positions.push_back(position);
  }
  selection.replacesIf = replacesIf.value_or(true);
  return replacesIf.has_value();
}

std::optional<Selection> Selection::match(scf::ForOp loop, unsigned key) {
  Value best = loop.getRegionIterArg(key);
  Operation *update = loop.getYieldedValues()[key].getDefiningOp();
  auto users = best.getUsers();
  auto found =
      llvm::find_if(users, llvm::IsaPred<arith::CmpIOp, arith::CmpFOp>);
  if (found == users.end() || !best.hasNUses(2) || !update ||
      !update->hasOneUse() || !llvm::is_contained(users, update) ||
      !isElementType(best.getType()))
    return std::nullopt;
  Operation *compare = *found;
  bool isMirrored = compare->getOperand(0) == best;
  Value candidate = compare->getOperand(isMirrored ? 1 : 0);

  Selection selection{{key}, compare->getResult(0)};
  if (!addSelected(selection, loop))
    return std::nullopt;
  std::optional<KeyOrder> order = orderOf(compare, selection.replacesIf);
  if (!order)
    return std::nullopt;
  order->prefersGreater ^= isMirrored;
  bool takesCandidate =
      isa<arith::SelectOp>(update)
          ? update->getOperand(0) == selection.test &&
                update->getOperand(selection.replacesIf ? 1 : 2) == candidate
          : combiningKindOf(update) == extremumFor(*order) &&
                llvm::is_contained(update->getOperands(), candidate);
  if (!takesCandidate)
    return std::nullopt;

  selection.prefersLater = order->allowsEqual;
  if (isa<arith::CmpIOp>(compare))
    selection.isBetter = strictPredicateFor(*order);
  else
    selection.isBetter =
        order->prefersGreater ? CmpFPredicate::OGT : CmpFPredicate::OLT;
  return selection;
}

std::optional<Selection> Selection::matchLast(scf::ForOp loop,
                                              unsigned position) {
  Value running = loop.getRegionIterArg(position);
  auto select =
      loop.getYieldedValues()[position].getDefiningOp<arith::SelectOp>();
  if (!select || !select->hasOneUse() || !running.hasOneUse() ||
      !isElementType(running.getType()) ||
      (select.getTrueValue() != running && select.getFalseValue() != running))
    return std::nullopt;
  return Selection{.positions = {position},
                   .test = select.getCondition(),
                   .replacesIf = select.getFalseValue() == running,
                   .prefersLater = true};
}

std::optional<RunningBest> RunningBest::match(scf::ForOp loop,
                                              BlockArgument best) {
  auto update = loop.getTiedLoopYieldedValue(best)
                    ->get()
                    .getDefiningOp<arith::SelectOp>();
  auto compare =
      update ? update.getCondition().getDefiningOp<arith::CmpFOp>() : nullptr;
  if (!compare || !best.hasNUses(2) || !update->hasOneUse() ||
      !isa<FloatType>(best.getType()))
    return std::nullopt;
  bool replacesIf = update.getFalseValue() == best,
       isMirrored = compare.getLhs() == best;
  Value candidate = replacesIf ? update.getTrueValue() : update.getFalseValue();
  std::optional<KeyOrder> order = orderOf(compare, replacesIf);
  if (!order || !llvm::is_contained(update->getOperands(), best) ||
      !llvm::is_contained(compare->getOperands(), best) ||
      compare->getOperand(isMirrored ? 1 : 0) != candidate)
    return std::nullopt;
  return RunningBest{compare, candidate, order->prefersGreater != isMirrored};
}
