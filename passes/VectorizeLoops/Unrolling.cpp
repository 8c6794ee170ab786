// LLVM is not asked to unroll, which is slow and blind to tiles. These are the
// cases in which it pays.

#include "passes/VectorizeLoops/Plan.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

/// In instructions, as `countInstructions` guesses them.
static constexpr int64_t maxUnrolled = 128, maxInterleaved = 24;
/// A shorter turn of a loop is mostly the cost of the turn.
static constexpr int64_t minInTurn = 8;
static constexpr int64_t maxUnrolledTrips = 16;
/// Enough independent sums to hide the latency of an addition.
static constexpr int64_t wantedAccumulators = 4;
/// The most registers that one op takes.
static constexpr int64_t maxRegistersInValue = 4;

static int64_t countRegisters(Plan &plan, Operation *op, DimSet dims, Type type,
                              RegisterFile registers) {
  if (dims == 0 || !isElementType(type))
    return 0;
  int64_t lanes = 1;
  for (LoopPlan *loop : plan.loopsAround(op, dims))
    lanes *= loop->lanes;
  return registers.needed(lanes, bitsOf(type));
}

/// Of one iteration or full tile of `loop`, or nothing if a loop stays in it.
/// Subscripts are taken to be free.
static std::optional<int64_t> countInstructions(Plan &plan, scf::ForOp loop,
                                                RegisterFile registers) {
  constexpr int64_t instructionsInMath = 12;
  int64_t total = 0;
  bool isStraight = true;
  walkNest(loop, [&](Operation *op) {
    if (isa<LoopLikeOpInterface>(op) && !plan.unrolled.contains(op))
      isStraight = false;
    Value value = isa<memref::StoreOp>(op)  ? op->getOperand(0)
                  : op->getNumResults() > 0 ? op->getResult(0)
                                            : Value();
    if (!value || op->getNumRegions() != 0 ||
        (isPure(op) && plan.addressing.contains(value)))
      return;
    DimSet dims = plan.variation.of(op->getOperands());
    int64_t count = std::max<int64_t>(
        countRegisters(plan, op, dims, value.getType(), registers), 1);
    if (isa<math::MathDialect>(op->getDialect()) &&
        !isa<math::AbsFOp, math::AbsIOp, math::CopySignOp, math::FmaOp>(op))
      count *= instructionsInMath;
    for (Operation *around = op->getParentOp(); around != loop;
         around = around->getParentOp())
      count *= std::max<int64_t>(plan.unrolled.lookup(around), 1);
    total += count;
  });
  return isStraight ? std::optional(total) : std::nullopt;
}

void vectorize::unrollShortLoops(Plan &plan, RegisterFile registers) {
  SmallVector<scf::ForOp> serial;
  walkNest(plan.scope, [&](Operation *op) {
    auto loop = dyn_cast<scf::ForOp>(op);
    if (loop && !plan.vectorLoop(op) && !plan.loopsAround(op).empty())
      serial.push_back(loop);
  });
  for (scf::ForOp loop : llvm::reverse(serial)) {
    int64_t trips = getConstantIntValue(loop.getUpperBound()).value_or(0);
    if (trips < 1 || trips > maxUnrolledTrips)
      continue;
    std::optional<int64_t> each = countInstructions(plan, loop, registers);
    if (each && std::max<int64_t>(*each, 1) * trips <= maxUnrolled)
      plan.unrolled[loop] = trips;
  }
}

/// Whether `loop` is the outer dimension of a transposing tile that takes one
/// cache line from each row. Processors fetch lines in pairs, and the other
/// would be gone before the next tile along `loop` came for it.
static bool readsHalfOfLinePair(Plan &plan, scf::ForOp loop,
                                RegisterFile registers) {
  constexpr int64_t bitsInLine = 512, maxRegistersInTile = 64;
  const LoopPlan &own = *plan.vectorLoop(loop);
  bool transposes =
      own.lanes * own.denseBits == bitsInLine && loop.getNumResults() == 0;
  walkNest(loop, [&](Operation *op) {
    if (isa<LoopLikeOpInterface>(op))
      transposes &= plan.vectorLoop(op) && op->getNumResults() == 0;
    std::optional<AccessOperands> access = AccessOperands::of(op);
    if (!access)
      return;
    DimSet dims = plan.variation.of(access->indices.getAsOperandRange());
    Type element = getElementTypeOrSelf(access->memref->get());
    transposes &= (dims & own.dim) && llvm::popcount(dims) == 2 &&
                  !plan.updates.accumulations.contains(op) &&
                  2 * countRegisters(plan, op, dims, element, registers) <=
                      maxRegistersInTile;
  });
  return transposes;
}

int64_t vectorize::chooseInterleaving(Plan &plan, scf::ForOp loop,
                                      RegisterFile registers) {
  LoopPlan &own = *plan.vectorLoop(loop);
  std::optional<int64_t> instructions =
      countInstructions(plan, loop, registers);
  bool isLast = llvm::all_of(plan.loopsAround(loop), [&](LoopPlan *other) {
    return other->rank <= own.rank;
  });
  if (own.denseBits == 0 || own.isWhole || own.lanes != own.requested.lanes)
    return 1;

  int64_t accumulators = 0, widestBits = own.denseBits;
  for (BlockArgument running : loop.getRegionIterArgs())
    if (loop.getTiedLoopYieldedValue(running)->get() != running)
      accumulators +=
          countRegisters(plan, loop, plan.variation.of(running) | own.dim,
                         running.getType(), registers);
  bool mayWiden = true;
  walkNest(loop, [&](Operation *op) {
    LoopPlan *inner = plan.vectorLoop(op);
    isLast &= !inner || inner->rank < own.rank;
    // Scratch memory and idle lanes would both grow with the tile.
    mayWiden &= !isa<memref::AllocOp, memref::AllocaOp, scf::WhileOp>(op);
    for (Value result : op->getResults())
      if (isElementType(result.getType()) && !result.getType().isIndex())
        widestBits = std::max(widestBits, bitsOf(result.getType()));
  });

  int64_t factor = 1;
  auto gains = [&] {
    if (factor * own.lanes * own.denseBits < registers.bits)
      return true;
    if (!instructions)
      return false;
    if (accumulators == 0)
      return factor * *instructions < minInTurn;
    return factor * accumulators < wantedAccumulators &&
           2 * factor * *instructions <= maxInterleaved;
  };
  // The wider tile must not leave more to the edge than a long loop makes up,
  // unless that edge needs no mask.
  Value trips = loop.getUpperBound();
  auto suitsTrips = [&](int64_t lanes) {
    int64_t count = getConstantIntValue(trips).value_or(-1);
    return plan.subscripts.range(trips).max / 8 >= lanes ||
           count % lanes == 0 ||
           (count > 2 * lanes && count % own.edgeLanes == 0);
  };
  if (!isLast)
    return mayWiden && suitsTrips(2 * own.lanes) &&
                   readsHalfOfLinePair(plan, loop, registers)
               ? 2
               : 1;
  // Round an inner loop, whose accumulators fit, no value takes more registers.
  int64_t maxRegisters = instructions ? maxRegistersInValue : 1;
  while (mayWiden && gains() && suitsTrips(2 * factor * own.lanes) &&
         registers.needed(2 * factor * own.lanes, widestBits) <= maxRegisters)
    factor *= 2;
  return factor;
}
