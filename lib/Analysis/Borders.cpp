#include "lib/Analysis/Borders.h"

#include "lib/Analysis/MemoryAccess.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Walks.h"
#include "lib/Ramp/Span.h"

using namespace mlir;
using namespace multiramp;

/// The extremes of `value` over the loops inside `loop`, if the rest of it is
/// known before `scope` and both fit an `index` with room to spare.
static FailureOr<SymbolicRange> extremesInside(IndexAnalysis &analysis,
                                               const Polynomial &value,
                                               scf::ForOp loop,
                                               Operation *scope) {
  FailureOr<SymbolicRange> range = extremesOf(
      value, [&](const Symbol &variable) -> FailureOr<SymbolicRange> {
        Value source = analysis.sourceOf(variable);
        if (!isDefinedInside(source, scope))
          return SymbolicRange{variable, variable};
        scf::ForOp inner = findLoopCountedBy(source);
        if (!inner || !loop->isProperAncestor(inner) ||
            !isInNormalForm(inner) ||
            isDefinedInside(inner.getUpperBound(), scope) ||
            analysis.mayWrap(inner.getUpperBound()))
          return failure();
        return SymbolicRange{0, analysis.polynomial(inner.getUpperBound()) - 1};
      });
  Interval room = Interval::ofSignedBits(63);
  if (failed(range) || !room.contains(range->first.range()) ||
      !room.contains(range->last.range()))
    return failure();
  return range;
}

Borders Borders::of(IndexAnalysis &analysis, scf::ForOp loop,
                    Operation *scope) {
  SmallVector<Value> subscripts;
  loop.walk([&](Operation *op) {
    if (std::optional<AccessOperands> access = AccessOperands::of(op))
      llvm::append_range(subscripts, access->indices.getAsOperandRange());
  });
  DenseSet<Value> addressing = arithmeticBehind(subscripts, loop);
  Symbol counter = analysis.variableFor(loop.getInductionVar());

  Borders found;
  loop.walk([&](Operation *op) {
    if (!isa<arith::MinSIOp, arith::MaxSIOp>(op) ||
        !op->getResult(0).getType().isIndex() ||
        !addressing.contains(op->getResult(0)))
      return;
    for (unsigned side : {0, 1}) {
      Value moving = op->getOperand(side), limit = op->getOperand(1 - side);
      if (Value unclamped = found.clamps.lookup(moving))
        moving = unclamped;
      if (analysis.mayWrap(moving) || analysis.mayWrap(limit))
        continue;
      // The counter at which the two are equal.
      Polynomial offset = analysis.polynomial(moving) - counter;
      FailureOr<SymbolicRange> meeting = extremesInside(
          analysis, analysis.polynomial(limit) - offset, loop, scope);
      if (failed(meeting))
        continue;
      if (isa<arith::MaxSIOp>(op))
        found.firsts.push_back(meeting->last);
      else
        found.ends.push_back(meeting->first + 1);
      found.clamps[op->getResult(0)] = moving;
      return;
    }
  });
  return found;
}
