#include "passes/VectorizeLoops/Reduction.h"

#include "passes/VectorizeLoops/Forwarding.h"
#include "passes/VectorizeLoops/Nest.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;
using arith::FastMathFlags;

/// The kind of combining that `use` takes part in, as the running value.
static std::optional<CombiningKind> kindOfUse(OpOperand &use) {
  Operation *op = use.getOwner();
  if ((isa<arith::SubIOp, arith::SubFOp>(op) && use.getOperandNumber() == 0) ||
      (isa<math::FmaOp>(op) && use.getOperandNumber() == 2))
    return CombiningKind::ADD;
  return combiningKindOf(op);
}

namespace {
/// All the values that hold the running value, combined with something.
class Web {
public:
  Web(Value running, OpOperand &updated) : updated(updated) {
    values.insert(running);
  }

  /// Whether the running value reaches `updated`, once on every path, and
  /// nothing else.
  bool grow() {
    for (size_t next = 0; next < values.size(); ++next)
      for (OpOperand &use : Value(values[next]).getUses())
        if (&use != &updated && !follow(use))
          return false;
    return kind && values.contains(updated.get()) &&
           llvm::all_of(merges, [&](Operation *op) { return isWhole(op); });
  }

  std::optional<CombiningKind> kind;
  SetVector<Operation *> combiners;

private:
  bool follow(OpOperand &use) {
    Operation *op = use.getOwner();
    if (std::optional<CombiningKind> found = kindOfUse(use)) {
      values.insert(op->getResult(0));
      return combiners.insert(op) &&
             std::exchange(kind, found).value_or(*found) == *found;
    }
    SmallVector<Value, 2> targets = targetsOf(use);
    values.insert_range(targets);
    for (Value target : targets)
      merges.insert(target.getDefiningOp()
                        ? target.getDefiningOp()
                        : target.getParentBlock()->getParentOp());
    // What leaves the block of `updated` is read by something else.
    Operation *around = updated.getOwner()->getParentOp();
    return !targets.empty() && !merges.contains(around);
  }

  static SmallVector<Value, 2> targetsOf(OpOperand &use) {
    if (isa<arith::SelectOp>(use.getOwner()) && use.getOperandNumber() > 0)
      return {use.getOwner()->getResult(0)};
    return forwardedTo(use);
  }

  /// Whether each value that `op` passes on is in the web on all paths or none.
  bool isWhole(Operation *op) const {
    SmallVector<Operation *, 3> sources{op};
    for (Region &region : op->getRegions())
      if (!region.empty())
        sources.push_back(region.front().getTerminator());
    for (Operation *source : sources)
      for (OpOperand &use : source->getOpOperands())
        for (Value target : targetsOf(use))
          if (values.contains(target) && !values.contains(use.get()))
            return false;
    return true;
  }

  OpOperand &updated;
  SetVector<Value> values;
  SetVector<Operation *> merges;
};
} // namespace

static Value otherOperand(Operation *combiner, Value operand) {
  return combiner->getOperand(combiner->getOperand(0) == operand);
}

std::variant<Reduction, NotAReduction>
vectorize::isolateReduction(Value running, OpOperand &updated) {
  Web web(running, updated);
  if (!isElementType(running.getType()) || !web.grow())
    return NotAReduction::Irregular;
  CombiningKind kind = *web.kind;
  FastMathFlags flags = withoutValuePromises(FastMathFlags::fast);
  for (Operation *combiner : web.combiners)
    flags = flags & fastMathOf(combiner);
  if (!isReorderable(kind, running.getType(), flags))
    return NotAReduction::KeepsOrder;
  // Partial sums can overflow, or be infinite, where the running sum is not.
  llvm::for_each(web.combiners, dropValuePromises);

  Operation *last = updated.get().getDefiningOp();
  if (running.hasOneUse() && *running.user_begin() == last &&
      last->hasOneUse() && combiningKindOf(last)) {
    last->setOperands({running, otherOperand(last, running)});
    return Reduction{kind, flags, last};
  }

  OpBuilder builder(running.getContext());
  builder.setInsertionPointAfterValue(running);
  Value identity =
      createIdentity(builder, running.getLoc(), kind, running.getType());
  running.replaceAllUsesWith(identity);
  // The ops that this leaves unused stay, as analyses may still know them.
  for (Operation *user : identity.getUsers())
    if (combiningKindOf(user) && otherOperand(user, identity) != identity)
      user->getResult(0).replaceAllUsesWith(otherOperand(user, identity));
  builder.setInsertionPoint(updated.getOwner());

  updated.set(createCombiner(builder, web.combiners.back()->getLoc(), kind,
                             running, updated.get(), flags));
  return Reduction{kind, flags, updated.get().getDefiningOp()};
}
