// A vector loop becomes a loop over full tiles, which need no mask, followed by
// a narrower remainder loop.

#include "passes/VectorizeLoops/Emit/TileEmitter.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;
using arith::CmpIPredicate;

/// Emits only the body if the trip count is 1, and nothing if it is 0.
ValueList TileEmitter::emitSteps(Location loc, Value from, Value to,
                                 int64_t step, ValueRange carried, Body body) {
  std::optional<int64_t> first = getConstantIntValue(from),
                         end = getConstantIntValue(to);
  if (first && end && *end <= *first)
    return carried;
  if (first && end && *end - *first <= step)
    return body(from, carried);
  // The body is analysed while it is built, so the loop must exist by then.
  auto steps =
      scf::ForOp::create(builder, loc, from, to, index(loc, step), carried,
                         [](OpBuilder &, Location, Value, ValueRange) {});
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(steps.getBody());
  scf::YieldOp::create(
      builder, loc, body(steps.getInductionVar(), steps.getRegionIterArgs()));
  return steps.getResults();
}

/// The iterations from `first` on, in `lanes` lanes. With a `limit`, only those
/// below it run.
ValueList TileEmitter::emitTile(scf::ForOp loop, Value first, int64_t lanes,
                                ValueRange carried, LaneValue limit) {
  Location loc = loop.getLoc();
  llvm::SaveAndRestore restore(context);
  LoopPlan *vector = plan.vectorLoop(loop);
  DimSet dim = lanes > 1 ? vector->dim : 0;
  if (dim != 0)
    context.lanes = context.lanes.with(dim, lanes, vector->rank);
  tileStarts.map(loop.getInductionVar(), first);
  emitted.map(loop.getInductionVar(),
              context.lanes.spread(context.lanes.count(first, dim),
                                   dimsOf(loop.getInductionVar())));
  emitted.map(loop.getRegionIterArgs(), carried);

  LaneValue runs{nullptr, limit.dims | dim};
  if (limit.value) {
    // Counting from a constant makes this cheap to compute in narrow lanes.
    LaneValue left{
        builder.createOrFold<arith::SubIOp>(
            loc, limit.value, context.lanes.spread({first}, limit.dims)),
        limit.dims};
    Value position = context.lanes.spread(
        context.lanes.count(index(loc, 0), dim), runs.dims);
    runs.value =
        arith::CmpIOp::create(builder, loc, CmpIPredicate::slt, position,
                              context.lanes.spread(left, runs.dims));
    context.lanes = context.lanes.where(runs);
  }
  emitBlock(*loop.getBody());

  if (!vector) {
    ValueList next = getLike(loop.getYieldedValues(), loop.getRegionIterArgs());
    return runs.value ? select(runs, next, carried, loop.getRegionIterArgs())
                      : next;
  }
  ValueList next(carried);
  for (auto [sum, running, reduction] :
       llvm::zip_equal(next, loop.getRegionIterArgs(), vector->reductions)) {
    if (!reduction) {
      Value yielded = loop.getTiedLoopYieldedValue(running)->get();
      bool isScan =
          dim != 0 && vector->recurrences[running.getArgNumber() - 1].scan;
      sum = isScan ? scanEnds.at(running).total : get(yielded, dimsOf(running));
      continue;
    }
    DimSet dims = dimsOf(running) | dim;
    Value part = get(reduction->contribution(), dims);
    if (runs.value) {
      Value mask = context.lanes.spread(runs, dims);
      part = arith::SelectOp::create(
          builder, loc, mask, part,
          createIdentity(builder, loc, reduction->kind, part.getType()));
    }
    sum = context.lanes.reduce(reduction->kind, {part, dims},
                               {sum, dimsOf(running)}, reduction->flags);
  }
  return next;
}

ValueList TileEmitter::emitRemainder(scf::ForOp loop, Value from, Value to,
                                     ValueRange carried) {
  // The dependence analysis relies on a whole loop staying in one tile.
  const LoopPlan &vector = *plan.vectorLoop(loop);
  int64_t lanes = vector.isWhole ? vector.lanes : vector.remainderLanes;
  std::optional<int64_t> first = getConstantIntValue(from),
                         end = getConstantIntValue(to);
  bool isExact = first && end && (*end - *first) % lanes == 0;
  bool isMasked = lanes > 1 && !isExact;

  llvm::SaveAndRestore restore(context);
  context.splitsLeft -= context.splitsLeft > 0;
  context.isInMaskedRemainder |= isMasked;
  return emitSteps(loop.getLoc(), from, to, lanes, carried,
                   [&](Value start, ValueRange running) {
                     return emitTile(loop, start, lanes, running,
                                     {isMasked ? to : nullptr});
                   });
}

/// A loop whose trip count differs between lanes runs to the greatest count,
/// under a mask.
ValueList TileEmitter::emitRagged(scf::ForOp loop, ValueRange carried) {
  Location loc = loop.getLoc();
  Value zero = index(loc, 0);
  LaneValue trips = lanesOf(loop.getUpperBound());
  Value activeTrips = context.lanes.whereActive(trips, zero);
  trips.value = arith::MaxSIOp::create(
      builder, loc, activeTrips, context.lanes.spread({zero}, trips.dims));
  Value longest = context.lanes.reduce(CombiningKind::MAXSI, trips, {zero});
  LoopPlan *vector = plan.vectorLoop(loop);
  int64_t lanes = vector ? vector->lanes : 1;
  return emitSteps(loc, zero, longest, lanes, carried,
                   [&](Value first, ValueRange running) {
                     return emitTile(loop, first, lanes, running, trips);
                   });
}

Value TileEmitter::countFullTiles(scf::ForOp loop, Value trips) {
  Location loc = loop.getLoc();
  if (plan.values.range(loop.getUpperBound()).min < 0)
    trips = builder.createOrFold<arith::MaxSIOp>(loc, trips, index(loc, 0));
  return builder.createOrFold<arith::DivUIOp>(
      loc, trips, index(loc, plan.vectorLoop(loop)->lanes));
}

/// The loop counts tiles, so that a quotient of an iteration's number is linear
/// in its counter.
ValueList TileEmitter::emitFullTiles(scf::ForOp loop, Value fromTile,
                                     Value toTile, ValueRange carried) {
  Location loc = loop.getLoc();
  LoopPlan *vector = plan.vectorLoop(loop);
  int64_t lanes = vector ? vector->lanes : 1;
  return emitSteps(
      loc, fromTile, toTile, 1, carried, [&](Value tile, ValueRange running) {
        Value first =
            builder.createOrFold<arith::MulIOp>(loc, tile, index(loc, lanes));
        return emitTile(loop, first, lanes, running);
      });
}

/// Full tiles, then tiles of falling size down to that at which scalar code is
/// as fast, and then scalar code.
ValueList TileEmitter::emitWithoutMasks(scf::ForOp loop, Value trips,
                                        ValueRange carried) {
  constexpr int64_t minLanes = 4, maxSizes = 3;
  Location loc = loop.getLoc();
  const LoopPlan &vector = *plan.vectorLoop(loop);
  SmallVector<int64_t> sizes;
  if (vector.remainderForm == RemainderForm::Halving)
    for (int64_t lanes = std::bit_floor<uint64_t>(
             std::min(vector.remainderLanes, vector.lanes - 1));
         lanes >= minLanes && std::ssize(sizes) < maxSizes; lanes /= 2)
      sizes.push_back(lanes);

  Value zero = index(loc, 0), tiles = countFullTiles(loop, trips);
  Value done =
      builder.createOrFold<arith::MulIOp>(loc, tiles, index(loc, vector.lanes));
  Value left = builder.createOrFold<arith::SubIOp>(
      loc, builder.createOrFold<arith::MaxSIOp>(loc, trips, zero), done);
  SmallVector<Value> ends{done};
  for (int64_t lanes : sizes)
    ends.push_back(builder.createOrFold<arith::AddIOp>(
        loc, done,
        builder.createOrFold<arith::AndIOp>(loc, left, index(loc, -lanes))));

  auto emitSize = [&](int64_t lanes, Value from, Value to, ValueRange before) {
    llvm::SaveAndRestore restore(context);
    context.splitsLeft -= context.splitsLeft > 0;
    auto emitOne = [&](Value start, ValueRange running) {
      return emitTile(loop, start, lanes, running);
    };
    bool mayRepeat =
        lanes == 1 || (lanes == sizes.front() && 2 * lanes < vector.lanes);
    if (mayRepeat || (getConstantIntValue(from) && getConstantIntValue(to)))
      return emitSteps(loc, from, to, lanes, before, emitOne);
    Value runs =
        arith::CmpIOp::create(builder, loc, CmpIPredicate::slt, from, to);
    return emitUniformIf(loc, runs, before.getTypes(), [&](bool any) {
      return any ? emitOne(from, before) : ValueList(before);
    });
  };
  auto emitTiles = [&](bool any) {
    if (!any)
      return ValueList(carried);
    ValueList next = emitFullTiles(loop, zero, tiles, carried);
    for (auto [position, lanes] : llvm::enumerate(sizes))
      next = emitSize(lanes, ends[position], ends[position + 1], next);
    return next;
  };
  // One test takes the shortest loops past all tiles, and past the reduction of
  // their lanes.
  Value hasTile = builder.createOrFold<arith::CmpIOp>(loc, CmpIPredicate::sgt,
                                                      ends.back(), zero);
  ValueList next =
      getConstantIntValue(hasTile)
          ? emitTiles(true)
          : emitUniformIf(loc, hasTile, carried.getTypes(), emitTiles);
  return emitSize(1, ends.back(), trips, next);
}

ValueList TileEmitter::emitFor(scf::ForOp loop) {
  Location loc = loop.getLoc();
  ValueList carried = getLike(loop.getInitArgs(), loop.getRegionIterArgs());
  if (dimsOf(loop.getUpperBound()) != 0)
    return emitRagged(loop, carried);

  Value zero = index(loc, 0), trips = lanesOf(loop.getUpperBound()).value;
  LoopPlan *vector = plan.vectorLoop(loop);
  if (int64_t copies = plan.unrolled.lookup(loop);
      copies > 0 && context.splitsLeft == maxSplits) {
    for (int64_t iteration : llvm::seq(copies))
      carried = emitTile(loop, index(loc, iteration), 1, carried);
    return carried;
  }
  if (!vector)
    return emitFullTiles(loop, zero, trips, carried);

  if (vector->isLaneWise())
    return emitLaneWise(loop, trips, carried);

  // Under a mask, a tile at either end of a sheared loop might have no active
  // lane.
  if ((vector->shear.rows & context.lanes.all()) && !context.lanes.isMasked() &&
      context.splitsLeft > 0) {
    emitSheared(loop, trips);
    return {};
  }

  int64_t lanes = vector->lanes;
  bool maySplit = context.splitsLeft > 0 &&
                  (!context.isInMaskedRemainder || vector->remainderLanes == 1);
  if (maySplit && !vector->interior.conditions.empty())
    return emitInteriorAndBorders(loop, trips, carried);
  Polynomial count = plan.values.polynomial(loop.getUpperBound());
  bool isExact =
      count.mod(lanes) == 0 && !plan.values.mayWrap(loop.getUpperBound());
  if (!maySplit && !isExact)
    return emitRemainder(loop, zero, trips, carried);

  if (!isExact && vector->remainderForm != RemainderForm::Masked)
    return emitWithoutMasks(loop, trips, carried);
  Value tiles = countFullTiles(loop, trips);
  carried = emitFullTiles(loop, zero, tiles, carried);
  if (isExact)
    return carried;
  Value done =
      builder.createOrFold<arith::MulIOp>(loc, tiles, index(loc, lanes));
  return emitRemainder(loop, done, trips, carried);
}
