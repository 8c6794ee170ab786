#include "passes/InsertChecks/Place/ClosedForm.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;
using enum arith::CmpIPredicate;

/// Subscripts that lie further apart cannot both be in bounds. The sum of
/// `maxSlopes` such distances does not overflow.
static constexpr int64_t maxDistance = int64_t{1} << 58;
static constexpr int maxSlopes = 8;

/// The level at which all is known of `subscript` but `counters`. Nothing
/// unless it is linear in those.
static std::optional<unsigned> levelWithout(Integers &integers,
                                            const Polynomial &subscript,
                                            ArrayRef<Counter> counters) {
  unsigned level = 0;
  llvm::SmallDenseSet<Value> slopes;
  for (const Term &term : subscript.terms()) {
    int degree = 0;
    for (const Symbol &factor : term.factors) {
      Value source = integers.sourceOf(factor);
      if (llvm::any_of(counters, [&](const Counter &counter) {
            return counter.variable == source;
          })) {
        ++degree;
        slopes.insert(source);
      } else {
        level = std::max(level, integers.levelOf(source));
      }
    }
    if (degree > 1 || slopes.size() > maxSlopes)
      return std::nullopt;
  }
  return level;
}

Hoist Hoist::find(Integers &integers, CheckOp check, bool isSubscript,
                  function_ref<bool(Operation *)> mayLeave) {
  Hoist best{check}, next = best;
  unsigned level = 0;
  auto need = [&](ValueRange values) {
    for (Value value : values)
      level = std::max(level, integers.levelOf(value));
  };
  Polynomial subscript;
  if (isSubscript)
    subscript = integers.read(check.getValues().front(), Reading::Modular);
  need(isSubscript ? check.getValues().drop_front() : check->getOperands());

  for (Block *block = check->getBlock();;) {
    Operation *around = block->getParentOp();
    bool isFunction = around == integers.getFunction();
    if (!mayLeave(around))
      return best;
    SmallVector<Counter, 3> counters = countersOf(around);
    if (isFunction) {
      // An id has at least one value, so only those in the subscript matter.
      for (const Counter &id : integers.getIds())
        if (subscript.mentions([&](const Symbol &variable) {
              return integers.sourceOf(variable) == id.variable;
            }))
          counters.push_back(id);
    } else if (auto branch = dyn_cast<scf::IfOp>(around)) {
      next.guards.emplace_back(branch.getCondition(),
                               block == branch.thenBlock());
      need(branch.getCondition());
    } else if (auto loop = dyn_cast<scf::WhileOp>(around)) {
      if (block != loop.getBeforeBody())
        return best;
    } else if (counters.empty() && !isa<memref::AllocaScopeOp>(around)) {
      return best;
    }
    for (const Counter &counter : llvm::reverse(counters)) {
      if (!integers.isCounter(counter.variable))
        return best;
      need({counter.lower, counter.upper, counter.step});
      next.counters.push_back(counter);
    }

    std::optional<unsigned> rest =
        levelWithout(integers, subscript, next.counters);
    if (!rest || std::max(level, *rest) >= integers.depthOf(block))
      return best;
    next.anchor = around;
    // Leaving only a branch would gain nothing.
    if (!isa<scf::IfOp, memref::AllocaScopeOp>(around))
      best = next;
    if (isFunction)
      return best;
    block = around->getBlock();
  }
}

bool ClosedForms::KeyOrder::operator()(const Key &lhs, const Key &rhs) const {
  auto &[leftAnchor, leftBatch, left] = lhs;
  auto &[rightAnchor, rightBatch, right] = rhs;
  if (leftAnchor != rightAnchor || leftBatch != rightBatch)
    return std::tie(leftAnchor, leftBatch) < std::tie(rightAnchor, rightBatch);
  return std::ranges::lexicographical_compare(left, right, PolynomialOrder());
}

Polynomial ClosedForms::slopeOf(const Member &member, const Counter &counter) {
  return *member.subscript.coefficientOf(
      integers.variableFor(counter.variable));
}

Polynomial ClosedForms::baseOf(const Member &member) {
  return member.subscript.substitute([&](const Symbol &variable) -> Polynomial {
    for (const Counter &counter : member.hoist.counters)
      if (counter.variable == integers.sourceOf(variable))
        return 0;
    return variable;
  });
}

void ClosedForms::add(CheckOp check, const Obligation &obligation,
                      const Hoist &hoist, int batch) {
  Member member{check, hoist};
  if (obligation.kind != Obligation::Subscript) {
    groups.push_back({member, member, batch});
    return;
  }
  member.rangeMessage = obligation.rangeMessage;
  member.subscript = integers.read(check.getValues()[0], Reading::Modular);
  int64_t constant = member.subscript.constantTerm();
  auto exact = [&](Value value) {
    return integers.read(value, Reading::Exact);
  };

  bool isNear =
      Interval::ofSignedBits(32).contains(Interval::exactly(constant));
  std::vector<Polynomial> key = {baseOf(member) - (isNear ? constant : 0),
                                 exact(check.getValues()[1]),
                                 static_cast<int64_t>(hoist.guards.size())};
  for (auto [condition, truth] : hoist.guards)
    key.insert(key.end(), {exact(condition), truth});
  for (const Counter &counter : hoist.counters)
    key.insert(key.end(), {slopeOf(member, counter), exact(counter.lower),
                           exact(counter.upper), exact(counter.step)});
  auto [entry, isNew] = positions.try_emplace(
      {hoist.anchor, batch, std::move(key)}, groups.size());
  if (isNew)
    groups.push_back({member, member, batch});
  Group &group = groups[entry->second];
  if (constant < group.lowest.subscript.constantTerm())
    group.lowest = member;
  if (constant > group.highest.subscript.constantTerm())
    group.highest = member;
}

bool ClosedForms::neverFallsBelowZero(const Member &member) {
  Interval range = member.subscript.range();
  return range.min >= 0 && range.isBounded();
}

/// Whether the check would not have been reached.
Value ClosedForms::isSkipped(const Hoist &hoist, Copier &copier) {
  ImplicitLocOpBuilder &b = copier.b;
  Value no = arith::ConstantIntOp::create(b, 0, 1), skipped = no;
  for (auto [condition, truth] : llvm::reverse(hoist.guards)) {
    Value other = copier.get(condition);
    if (truth)
      other = arith::CmpIOp::create(b, eq, other, no);
    skipped = b.createOrFold<arith::OrIOp>(other, skipped);
  }
  for (const Counter &counter : llvm::reverse(hoist.counters)) {
    Interval starts = integers.rangeOf(counter.lower);
    if (starts.max < integers.rangeOf(counter.upper).min)
      continue;
    Index lower = copier.getIndex(counter.lower);
    Value isEmpty = compare(b, sle, copier.getIndex(counter.upper), lower);
    skipped = b.createOrFold<arith::OrIOp>(isEmpty, skipped);
  }
  return skipped;
}

/// The least and the greatest subscript. A subscript that wraps could leave the
/// array and come back, so if it moves too far, the greatest is INT64_MAX.
std::pair<Index, Index> ClosedForms::findEnds(const Member &member,
                                              Copier &copier) {
  ImplicitLocOpBuilder &b = copier.b;
  Index first = copier.evaluate(baseOf(member)), down = 0, up = 0;
  Interval proved = Interval::exactly(0);
  Value isNear;
  for (const Counter &counter : llvm::reverse(member.hoist.counters)) {
    Polynomial slope = slopeOf(member, counter);
    if (slope == 0)
      continue;
    Index rise = copier.evaluate(slope), lower = copier.getIndex(counter.lower);
    first = first + rise * lower;
    Index upper = copier.getIndex(counter.upper);
    Index reach = upper - lower - 1;
    Index step = max(copier.getIndex(counter.step), 1);
    reach = reach - reach % step;
    Index distance = rise * reach;

    Interval starts = integers.rangeOf(counter.lower);
    Interval reaches =
        integers.rangeOf(counter.upper) + starts * Interval::exactly(-1);
    Interval slopes = slope.range();
    if (!slopes.isBounded())
      slopes = {};
    Interval sum =
        proved + slopes * Interval{0, std::max<int64_t>(reaches.max, 0)};
    if (Interval{-8 * maxDistance, 8 * maxDistance}.contains(sum)) {
      proved = sum;
    } else {
      Index pace = slopes.min >= 0 ? rise : max(rise, 0 - rise);
      // The least integer has no positive form, and counts as 2^63.
      Value divisor = pace.getValue(b);
      divisor = b.createOrFold<arith::MaxUIOp>(divisor, Index(1).getValue(b));
      Value fits = compare(b, ule, reach, maxDistance / Index(b, divisor));
      isNear = isNear ? b.createOrFold<arith::AndIOp>(isNear, fits) : fits;
    }
    if (slopes.min < 0)
      down = down + (slopes.max <= 0 ? distance : min(distance, 0));
    if (slopes.max > 0)
      up = up + (slopes.min >= 0 ? distance : max(distance, 0));
  }
  Index lowest = first + down, highest = first + up;
  if (isNear) {
    Value near = highest.getValue(b);
    highest = {b, b.createOrFold<arith::SelectOp>(
                      isNear, near, Index(INT64_MAX).getValue(b))};
  }
  return {lowest, highest};
}

CheckOp ClosedForms::emit(const Member &member, Copier &copier, int64_t below) {
  CheckOp check = member.check;
  ImplicitLocOpBuilder &b = copier.b;
  b.setLoc(check.getLoc());
  SmallVector<Value> shown;
  Value holds;
  if (member.rangeMessage.empty()) {
    holds = copier.get(check.getCondition());
    for (Value value : check.getValues())
      shown.push_back(copier.get(value));
  } else {
    auto [lowest, highest] = findEnds(member, copier);
    shown = {copier.get(check.getValues()[1]), (lowest - below).getValue(b),
             highest.getValue(b)};
    // Compared without sign, a negative subscript is too large.
    Value worst = b.createOrFold<arith::MaxUIOp>(shown[2], shown[1]);
    holds = b.createOrFold<arith::CmpIOp>(ult, worst, shown[0]);
  }
  holds = b.createOrFold<arith::OrIOp>(holds, isSkipped(member.hoist, copier));
  return CheckOp::create(b, holds,
                         member.rangeMessage.empty()
                             ? check.getMessage()
                             : StringRef(member.rangeMessage),
                         shown);
}

void ClosedForms::emit(CopierAt copierAt,
                       function_ref<void(CheckOp, int)> built) {
  for (const Group &group : groups) {
    Copier &copier = copierAt(group.highest.hoist.anchor);
    int64_t below = group.highest.subscript.constantTerm() -
                    group.lowest.subscript.constantTerm();
    // A check of its own gives the error the place of the access that fails.
    if (below > 0 && !neverFallsBelowZero(group.lowest)) {
      built(emit(group.lowest, copier, 0), group.batch);
      below = 0;
    }
    built(emit(group.highest, copier, below), group.batch);
  }
}
