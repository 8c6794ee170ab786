#include "passes/VectorizeLoops/LaneWise.h"

#include "lib/Analysis/MemoryAccess.h"
#include "lib/Analysis/Speculation.h"
#include "passes/VectorizeLoops/Nest.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

static constexpr StringLiteral markAttrName = "contribution";

Value vectorize::markContribution(OpBuilder &builder, Value value) {
  Location loc = value.getLoc();
  auto mark = arith::SelectOp::create(
      builder, loc, arith::ConstantIntOp::create(builder, loc, 1, 1), value,
      value);
  mark->setAttr(markAttrName, builder.getUnitAttr());
  return mark;
}

bool vectorize::isContributionMark(Operation *op) {
  return isa<arith::SelectOp>(op) && op->hasAttr(markAttrName);
}

std::optional<OwnReduction> OwnReduction::match(scf::ForOp loop,
                                                unsigned position) {
  Value running = loop.getRegionIterArg(position);
  OwnReduction own{position, nullptr, {}};
  SetVector<Value> needed;
  needed.insert(loop.getYieldedValues()[position]);
  for (size_t next = 0; next < needed.size(); ++next) {
    Value value = needed[next];
    Operation *op = value.getDefiningOp();
    if (value == running || !isDefinedInside(value, loop))
      continue;
    if (!op || !isSafeToSpeculate(op))
      return std::nullopt;
    if (isContributionMark(op)) {
      own.contribution = value;
      continue;
    }
    if (!llvm::is_contained(own.ops, op))
      own.ops.push_back(op);
    needed.insert_range(op->getOperands());
  }
  if (!own.contribution || !isElementType(running.getType()))
    return std::nullopt;
  llvm::sort(own.ops, std::mem_fn(&Operation::isBeforeInBlock));
  llvm::for_each(own.ops, dropValuePromises);
  return own;
}

namespace {
struct Order {
  bool prefersGreater, allowsEqual, isUnsigned;
};
} // namespace

/// What `candidate compare best` asks when it gives `outcome`. A comparison of
/// floats that a NaN passes is no order.
static std::optional<Order> orderOf(Operation *compare, bool outcome) {
  if (auto integers = dyn_cast<arith::CmpIOp>(compare)) {
    using enum CmpIPredicate;
    CmpIPredicate predicate = integers.getPredicate();
    if (!outcome)
      predicate = arith::invertPredicate(predicate);
    auto is = [&](auto... any) { return ((predicate == any) || ...); };
    if (is(eq, ne))
      return std::nullopt;
    return Order{is(sgt, sge, ugt, uge), is(sge, sle, uge, ule),
                 is(ugt, uge, ult, ule)};
  }
  using enum CmpFPredicate;
  CmpFPredicate predicate = cast<arith::CmpFOp>(compare).getPredicate();
  auto is = [&](auto... any) { return ((predicate == any) || ...); };
  if (outcome ? !is(OGT, OGE, OLT, OLE) : !is(UGT, UGE, ULT, ULE))
    return std::nullopt;
  return Order{is(OGT, OGE, ULT, ULE), is(OGE, OLE, UGT, ULT), false};
}

static CombiningKind extremumFor(Order order) {
  using enum CombiningKind;
  if (order.prefersGreater)
    return order.isUnsigned ? MAXUI : MAXSI;
  return order.isUnsigned ? MINUI : MINSI;
}

static CmpIPredicate strictPredicateFor(Order order) {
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
  std::optional<Order> order = orderOf(compare, selection.replacesIf);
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
