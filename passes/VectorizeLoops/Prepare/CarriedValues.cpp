#include "passes/VectorizeLoops/Prepare/CarriedValues.h"

#include "lib/Analysis/Recurrence.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Loops.h"
#include "lib/Transforms/Normalize/Normalize.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

/// If the previous iteration computed a value from no carried value, this
/// iteration can recompute it instead of carrying it.
static bool recomputePrevious(scf::ForOp loop, BlockArgument running) {
  Value next = loop.getTiedLoopYieldedValue(running)->get();
  std::optional<SmallVector<Operation *>> ops =
      findOpsToRecompute(loop, running);
  if (!ops)
    return false;
  auto builder = OpBuilder::atBlockBegin(loop.getBody());
  Location loc = next.getLoc();
  Value counter = loop.getInductionVar(), one = loop.getStep();
  auto previous = scf::IfOp::create(
      builder, loc,
      arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::sge, counter,
                            one),
      [&](OpBuilder &inner, Location) {
        IRMapping copies;
        copies.map(counter,
                   arith::SubIOp::create(inner, loc, counter, one).getResult());
        for (Operation *op : *ops)
          inner.clone(*op, copies);
        scf::YieldOp::create(inner, loc, copies.lookupOrDefault(next));
      },
      [&](OpBuilder &inner, Location) {
        scf::YieldOp::create(inner, loc, loop.getTiedLoopInit(running)->get());
      });
  running.replaceAllUsesWith(previous.getResult(0));
  return true;
}

/// A carried value that no iteration reads ends as the last iteration's. That
/// is written as a reduction: the `or` of those bits with zeros from all the
/// other iterations.
static void reduceLastValue(scf::ForOp loop, BlockArgument running) {
  Type type = running.getType();
  OpOperand &start = *loop.getTiedLoopInit(running),
            &next = *loop.getTiedLoopYieldedValue(running);
  Value result = loop.getTiedLoopResult(running), trips = loop.getUpperBound();
  Location loc = next.get().getLoc();
  OpBuilder builder(loop);
  Type bits = isa<FloatType>(type)
                  ? builder.getIntegerType(type.getIntOrFloatBitWidth())
                  : type;
  Value zero = createIdentity(builder, loc, CombiningKind::OR, bits);
  auto onlyIf = [&](arith::CmpIPredicate predicate, Value lhs, Value rhs,
                    Value value) {
    if (bits != type)
      value = arith::BitcastOp::create(builder, loc, bits, value);
    return arith::SelectOp::create(
        builder, loc, arith::CmpIOp::create(builder, loc, predicate, lhs, rhs),
        value, zero);
  };
  start.set(
      onlyIf(arith::CmpIPredicate::slt, trips, loop.getStep(), start.get()));
  running.setType(bits);
  result.setType(bits);

  builder.setInsertionPoint(next.getOwner());
  Value count = arith::AddIOp::create(builder, loc, loop.getInductionVar(),
                                      loop.getStep());
  next.set(arith::OrIOp::create(
      builder, loc, running,
      onlyIf(arith::CmpIPredicate::eq, count, trips, next.get())));
  if (bits == type)
    return;
  builder.setInsertionPointAfter(loop);
  auto restored = arith::BitcastOp::create(builder, loc, type, result);
  result.replaceAllUsesExcept(restored, restored);
}

/// Flips the magnitude bits of a negative number. Floats are then in the order
/// of their bits as signed integers, and doing it again undoes it.
static Value flipIfNegative(ImplicitLocOpBuilder &b, Value bits) {
  unsigned width = bits.getType().getIntOrFloatBitWidth();
  Value signs = arith::ShRSIOp::create(
      b, bits, arith::ConstantIntOp::create(b, width - 1, width));
  Value magnitude = arith::ShRUIOp::create(
      b, signs, arith::ConstantIntOp::create(b, 1, width));
  return arith::XOrIOp::create(b, bits, magnitude);
}

/// The comparison reads a new scan of integer keys instead of the best so far,
/// which is then only the last candidate to have won. A candidate that is NaN
/// never wins, and a start value that is NaN never loses.
static scf::ForOp scanKeys(scf::ForOp loop, unsigned position,
                           RunningBest best) {
  ImplicitLocOpBuilder b(best.compare.getLoc(), loop);
  Type real = best.candidate.getType(),
       bits = b.getIntegerType(real.getIntOrFloatBitWidth());
  CombiningKind kind = CombiningKind::MAXSI, opposite = CombiningKind::MINSI;
  if (!best.prefersGreater)
    std::swap(kind, opposite);
  auto keyOf = [&](Value value, CombiningKind ignoredByIfNaN) -> Value {
    Value isNaN =
        arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, value, value);
    Value key = flipIfNegative(b, arith::BitcastOp::create(b, bits, value));
    return arith::SelectOp::create(
        b, isNaN, createIdentity(b, b.getLoc(), ignoredByIfNaN, bits), key);
  };
  Value start = keyOf(loop.getInitArgs()[position], opposite);
  IRRewriter rewriter(loop);
  return addCarriedValues(
      rewriter, loop, start,
      [&](OpBuilder &, Location, ArrayRef<BlockArgument> keys) {
        b.setInsertionPoint(best.compare);
        Value next = createCombiner(b, b.getLoc(), kind, keys.front(),
                                    keyOf(best.candidate, kind), {});
        best.compare->setOperand(
            best.compare.getLhs() == best.candidate,
            arith::BitcastOp::create(b, real, flipIfNegative(b, keys.front())));
        return SmallVector<Value>{next};
      });
}

static bool breakDependencesOf(scf::ForOp loop) {
  using Kind = Recurrence::Kind;
  bool changed = false;
  for (auto [position, recurrence] : llvm::enumerate(matchRecurrences(loop)))
    if (recurrence.kind == Kind::Scan && !recurrence.scan)
      if (std::optional<RunningBest> best =
              RunningBest::match(loop, loop.getRegionIterArg(position)))
        loop = scanKeys(loop, position, *best);
  // One value may be the one before another, as in a sliding window.
  for (bool progress = true; std::exchange(progress, false);)
    for (auto [recurrence, running] :
         llvm::zip_equal(matchRecurrences(loop), loop.getRegionIterArgs()))
      if (recurrence.kind == Kind::Recomputable &&
          recomputePrevious(loop, running))
        progress = changed = true;

  for (auto [recurrence, running] :
       llvm::zip_equal(matchRecurrences(loop), loop.getRegionIterArgs())) {
    if (recurrence.kind != Kind::LastValue || !recurrence.allowsLanes)
      continue;
    if (loop.getTiedLoopResult(running).use_empty())
      loop.getTiedLoopYieldedValue(running)->set(running);
    else
      reduceLastValue(loop, running);
    changed = true;
  }
  return changed;
}

void vectorize::breakCarriedDependences(Operation *scope) {
  SmallVector<scf::ForOp> loops = collectInNest<scf::ForOp>(scope);
  bool changed = false;
  for (scf::ForOp loop : llvm::reverse(loops))
    if (loop.getNumResults() > 0 && Schedule::of(loop).lanes > 1)
      changed |= breakDependencesOf(loop);
  if (changed)
    normalizeBody(scope);
}
