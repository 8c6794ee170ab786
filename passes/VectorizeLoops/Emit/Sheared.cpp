// A sheared (skewed) loop counts positions. At each position, a row of lanes
// runs the iteration that is that row's delay behind the position. The tiles at
// both ends are masked.

#include "passes/VectorizeLoops/Emit/TileEmitter.h"

#include "lib/Analysis/Speculation.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;
using arith::CmpIPredicate;

/// The greatest delay of a row.
int64_t TileEmitter::reachOf(const Shear &shear) const {
  return std::abs(shear.delay) *
         (countLanes(context.lanes.shapeOf(shear.rows)) - 1);
}

/// With `trips`, only the lanes that have an iteration run. Only in the head
/// does a lane lie before the first iteration.
void TileEmitter::emitShearedTile(scf::ForOp loop, Value position,
                                  int64_t lanes, Value trips, bool isHead) {
  Location loc = loop.getLoc();
  const LoopPlan &vector = *plan.vectorLoop(loop);
  const Shear &shear = vector.shear;
  llvm::SaveAndRestore restore(context);
  context.lanes = context.lanes.with(vector.dim, lanes, vector.rank);
  DimSet dims = vector.dim | shear.rows;
  int64_t firstDelay = shear.delay > 0 ? 0 : reachOf(shear);
  auto countFrom = [&](Value first) -> Value {
    OpFoldResult strides[] = {builder.getIndexAttr(-shear.delay),
                              builder.getIndexAttr(1)};
    return RampOp::create(
        builder, loc, context.lanes.shapeOf(dims),
        builder.createOrFold<arith::SubIOp>(loc, first, index(loc, firstDelay)),
        strides);
  };
  emitted.map(loop.getInductionVar(), countFrom(position));

  // Counting from a constant makes these cheap to compute in narrow lanes.
  auto require = [&](CmpIPredicate predicate, Value bound) {
    Value left = builder.createOrFold<arith::SubIOp>(loc, bound, position);
    Value offsets = countFrom(index(loc, 0));
    context.lanes = context.lanes.where(
        {arith::CmpIOp::create(builder, loc, predicate, offsets,
                               context.lanes.spread({left}, dims)),
         dims});
  };
  if (isHead)
    require(CmpIPredicate::sge, index(loc, 0));
  if (trips)
    require(CmpIPredicate::slt, trips);
  emitBlock(*loop.getBody());
}

/// Every row has an iteration, and nothing that the loop loads is written. So
/// what it does not change is emitted once, and needs no mask.
SmallVector<Operation *> TileEmitter::emitInvariants(scf::ForOp loop) {
  SetVector<Operation *> invariants;
  for (Operation &op : loop.getBody()->without_terminator()) {
    auto isInvariant = [&](Value operand) {
      return !isDefinedInside(operand, loop) ||
             invariants.contains(operand.getDefiningOp());
    };
    bool isFreeLoad = isa<memref::LoadOp>(op) && !isGuarded(&op);
    if ((isFreeLoad || isSafeToSpeculate(&op)) &&
        llvm::all_of(op.getOperands(), isInvariant) &&
        absorbed.insert(&op).second) {
      emitOp(&op);
      invariants.insert(&op);
    }
  }
  return SmallVector<Operation *>(invariants.getArrayRef());
}

void TileEmitter::emitSheared(scf::ForOp loop, Value trips) {
  Location loc = loop.getLoc();
  const LoopPlan &vector = *plan.vectorLoop(loop);
  auto add = [&](Value value, int64_t more) {
    return builder.createOrFold<arith::AddIOp>(loc, value, index(loc, more));
  };
  auto emitEnd = [&](Value from, Value to, bool isHead) {
    emitSteps(loc, from, to, vector.remainderLanes, {},
              [&](Value position, ValueRange) {
                emitShearedTile(loop, position, vector.remainderLanes, trips,
                                isHead);
                return ValueList();
              });
  };
  Value zero = index(loc, 0);
  int64_t reach = reachOf(vector.shear);
  int64_t head = llvm::alignTo(reach, vector.remainderLanes);
  Value runs =
      builder.createOrFold<arith::CmpIOp>(loc, CmpIPredicate::sgt, trips, zero);
  emitUniformIf(loc, runs, {}, [&](bool side) {
    if (!side)
      return ValueList();
    SmallVector<Operation *> invariants = emitInvariants(loop);
    // The last tile of the head starts before `reach`, so it always has an
    // active lane.
    auto described = accesses;
    emitEnd(zero, index(loc, head), /*isHead=*/true);
    // Remarks describe the full tile.
    accesses = std::move(described);
    Value afterHead =
        builder.createOrFold<arith::MaxSIOp>(loc, add(trips, -head), zero);
    Value tiles = builder.createOrFold<arith::DivUIOp>(
        loc, afterHead, index(loc, vector.lanes));
    auto startOf = [&](Value tile) {
      return add(builder.createOrFold<arith::MulIOp>(loc, tile,
                                                     index(loc, vector.lanes)),
                 head);
    };
    emitSteps(loc, zero, tiles, 1, {}, [&](Value tile, ValueRange) {
      emitShearedTile(loop, startOf(tile), vector.lanes, nullptr,
                      /*isHead=*/false);
      return ValueList();
    });
    Value tail = startOf(tiles);
    emitEnd(tail, add(trips, reach), /*isHead=*/false);
    for (Operation *op : invariants)
      absorbed.erase(op);
    return ValueList();
  });
}
