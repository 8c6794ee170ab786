// A sheared loop counts positions. At each, a row of lanes runs the iteration
// that lies its own delay behind. Both ends are masked.

#include "passes/VectorizeLoops/Emitter.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;
using arith::CmpIPredicate;

/// The greatest delay of a row.
int64_t Emitter::reachOf(const Shear &shear) const {
  return std::abs(shear.delay) *
         (countLanes(context.lanes.shapeOf(shear.rows)) - 1);
}

/// With `trips`, only the lanes that have an iteration run.
void Emitter::emitShearedTile(scf::ForOp loop, Value position, int64_t lanes,
                              Value trips) {
  Location loc = loop.getLoc();
  const LoopPlan &vector = *plan.vectorLoop(loop);
  const Shear &shear = vector.shear;
  llvm::SaveAndRestore restore(context);
  context.lanes = context.lanes.with(vector.dim, lanes, vector.rank);
  DimSet dims = vector.dim | shear.rows;
  LaneValue delays = context.lanes.count(
      index(loc, shear.delay > 0 ? 0 : reachOf(shear)), shear.rows, shear.delay);
  Value counter = arith::SubIOp::create(
      builder, loc,
      context.lanes.spread(context.lanes.count(position, vector.dim), dims),
      context.lanes.spread(delays, dims));
  emitted.map(loop.getInductionVar(), counter);
  if (trips)
    context.lanes = context.lanes.where(
        {arith::CmpIOp::create(builder, loc, CmpIPredicate::ult, counter,
                               context.lanes.spread({trips}, dims)),
         dims});
  emitBlock(*loop.getBody());
}

void Emitter::emitSheared(scf::ForOp loop, Value trips) {
  Location loc = loop.getLoc();
  const LoopPlan &vector = *plan.vectorLoop(loop);
  auto add = [&](Value value, int64_t more) {
    return builder.createOrFold<arith::AddIOp>(loc, value, index(loc, more));
  };
  auto emitEnd = [&](Value from, Value to) {
    emitSteps(loc, from, to, vector.edgeLanes, {},
              [&](Value position, ValueRange) {
                emitShearedTile(loop, position, vector.edgeLanes, trips);
                return Values();
              });
  };
  Value zero = index(loc, 0);
  int64_t reach = reachOf(vector.shear);
  int64_t head = llvm::alignTo(reach, vector.edgeLanes);
  Value runs =
      builder.createOrFold<arith::CmpIOp>(loc, CmpIPredicate::sgt, trips, zero);
  emitUniformIf(loc, runs, {}, [&](bool side) {
    if (!side)
      return Values();
    // The last step of the head starts before `reach`, so it is never idle.
    emitEnd(zero, index(loc, head));
    Value tiles = builder.createOrFold<arith::DivUIOp>(
        loc, builder.createOrFold<arith::MaxSIOp>(loc, add(trips, -head), zero),
        index(loc, vector.lanes));
    auto startOf = [&](Value tile) {
      return add(builder.createOrFold<arith::MulIOp>(loc, tile,
                                                     index(loc, vector.lanes)),
                 head);
    };
    emitSteps(loc, zero, tiles, 1, {}, [&](Value tile, ValueRange) {
      emitShearedTile(loop, startOf(tile), vector.lanes, nullptr);
      return Values();
    });
    emitEnd(startOf(tiles), add(trips, reach));
    return Values();
  });
}
