#include "lib/Analysis/Reduction.h"

#include "lib/IR/Forwarding.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace multiramp;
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
class PartialResults {
public:
  PartialResults(Value running, OpOperand &updated) : updated(updated) {
    values.insert(running);
  }

  /// Whether the running value reaches `updated`, once on every path, and
  /// nothing else.
  bool grow(function_ref<bool(OpOperand &)> counts) {
    for (size_t next = 0; next < values.size(); ++next)
      for (OpOperand &use : Value(values[next]).getUses())
        if (&use != &updated && (!counts || counts(use)) && !follow(use))
          return false;
    return kind && values.contains(updated.get()) &&
           llvm::all_of(merges, [&](Operation *op) { return mergesAlike(op); });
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

  /// Whether each value that `op` passes on is a partial result on all paths
  /// or on none.
  bool mergesAlike(Operation *op) const {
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

std::optional<Reduction>
Reduction::match(Value running, OpOperand &updated,
                 function_ref<bool(OpOperand &)> counts) {
  PartialResults partials(running, updated);
  if (!partials.grow(counts))
    return std::nullopt;
  CombiningKind kind = *partials.kind;
  FastMathFlags flags = withoutValuePromises(FastMathFlags::fast);
  for (Operation *combiner : partials.combiners)
    flags = flags & fastMathOf(combiner);
  return Reduction{kind, flags, isReorderable(kind, running.getType(), flags),
                   llvm::to_vector<2>(partials.combiners)};
}
