// Over the full tiles, each lane carries its own selections and own reductions.
// The lanes are then merged, and the iterations that are left run one by one.

#include "passes/VectorizeLoops/Emit/TileEmitter.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;
using arith::CmpIPredicate;

/// Merges the lanes of `values` along the loop's dimension as a tree, by
/// halving. `merge` works in the lanes of `context`, which has as many as its
/// operands.
ValueList TileEmitter::mergeLanes(const LoopPlan &vector, ValueList values,
                                  DimSet dims, Merge merge) {
  LaneSpace outer = context.lanes;
  llvm::SaveAndRestore restore(context);
  auto withLanes = [&](int64_t count) {
    return outer.with(vector.dim, count, vector.rank);
  };
  SmallVector<ValueList> oddLanes;
  for (int64_t count = vector.lanes; count > 1; count /= 2) {
    auto slice = [&](int64_t first, int64_t size) {
      ValueList parts;
      for (Value value : values)
        parts.push_back(
            withLanes(count).slice({value, dims}, vector.dim, first, size));
      return parts;
    };
    if (count % 2 != 0)
      oddLanes.push_back(slice(count - 1, 1));
    ValueList low = slice(0, count / 2), high = slice(count / 2, count / 2);
    context.lanes = withLanes(count / 2);
    values = merge(low, high);
  }
  for (const ValueList &lane : oddLanes)
    values = merge(values, lane);
  return values;
}

/// The last of each list is the number of the iteration that gave the others.
static SmallVector<Value> chooseBetter(OpBuilder &builder,
                                       const Selection &selection,
                                       ValueRange lhs, ValueRange rhs) {
  Location loc = selection.test.getLoc();
  Value isBetter, isEqual;
  if (std::holds_alternative<std::monostate>(selection.isBetter)) {
    // Without a key, all are tied.
  } else if (const auto *strict =
                 std::get_if<CmpIPredicate>(&selection.isBetter)) {
    isBetter = arith::CmpIOp::create(builder, loc, *strict, lhs[0], rhs[0]);
    isEqual =
        arith::CmpIOp::create(builder, loc, CmpIPredicate::eq, lhs[0], rhs[0]);
  } else {
    isBetter = arith::CmpFOp::create(
        builder, loc, std::get<arith::CmpFPredicate>(selection.isBetter),
        lhs[0], rhs[0]);
    isEqual = arith::CmpFOp::create(builder, loc, arith::CmpFPredicate::OEQ,
                                    lhs[0], rhs[0]);
  }
  Value winsTie = arith::CmpIOp::create(
      builder, loc,
      selection.prefersLater ? CmpIPredicate::sgt : CmpIPredicate::slt,
      lhs.back(), rhs.back());
  Value wins = isEqual ? arith::SelectOp::create(builder, loc, isEqual, winsTie,
                                                 isBetter)
                       : winsTie;
  SmallVector<Value> chosen;
  for (auto [left, right] : llvm::zip_equal(lhs, rhs))
    chosen.push_back(arith::SelectOp::create(builder, loc, wins, left, right));
  return chosen;
}

/// Whether the selection takes the loop's counter at `position`. The number of
/// the iteration then gives that value, so lanes need not carry it.
static bool takesCounter(scf::ForOp loop, const Selection &selection,
                         unsigned position) {
  auto select =
      loop.getYieldedValues()[position].getDefiningOp<arith::SelectOp>();
  bool isKey = position == selection.positions.front() &&
               !std::holds_alternative<std::monostate>(selection.isBetter);
  return !isKey && select->getOperand(selection.replacesIf ? 1 : 2) ==
                       loop.getInductionVar();
}

/// `carried` is what the loop over tiles gave, and gets the merged values.
void TileEmitter::mergeSelection(scf::ForOp loop, const Selection &selection,
                                 Value iterations, ValueList &carried) {
  const LoopPlan &vector = *plan.vectorLoop(loop);
  ValueList values;
  for (unsigned position : selection.positions)
    values.push_back(carried[position]);
  values.push_back(iterations);
  DimSet dims =
      plan.variation.of(loop.getRegionIterArg(selection.positions.front()));
  values =
      mergeLanes(vector, values, dims, [&](ValueRange lhs, ValueRange rhs) {
        return chooseBetter(builder, selection, lhs, rhs);
      });
  for (auto [position, value] : llvm::zip(selection.positions, values))
    carried[position] = value;

  ImplicitLocOpBuilder b(selection.test.getLoc(), builder);
  for (unsigned position : selection.positions) {
    if (!takesCounter(loop, selection, position))
      continue;
    Value last = arith::IndexCastOp::create(b, carried[position].getType(),
                                            values.back());
    Value zero = arith::ConstantOp::create(b, b.getZeroAttr(last.getType()));
    Value isTaken = arith::CmpIOp::create(b, CmpIPredicate::sge, last, zero);
    carried[position] =
        arith::SelectOp::create(b, isTaken, last, carried[position]);
  }
}

Value TileEmitter::mergeCustomReduction(scf::ForOp loop,
                                        const CustomReduction &own, Value start,
                                        Value partials) {
  Value running = loop.getRegionIterArg(own.position);
  auto combine = [&](ValueRange lhs, ValueRange rhs) {
    emitted.map(running, lhs.front());
    emitted.map(own.contribution, rhs.front());
    for (Operation *op : own.ops)
      emitOp(op);
    return getLike(loop.getYieldedValues()[own.position], running);
  };
  ValueList total = mergeLanes(*plan.vectorLoop(loop), {partials},
                               plan.variation.of(running), combine);
  return combine(start, total).front();
}

/// After the loop's own values, `running` has for each selection the number of
/// the iteration that each lane took last.
ValueList TileEmitter::emitLaneWiseTile(scf::ForOp loop, Value tile,
                                        ValueRange running) {
  Location loc = loop.getLoc();
  const LoopPlan &vector = *plan.vectorLoop(loop);
  Value first =
      builder.createOrFold<arith::MulIOp>(loc, tile, index(loc, vector.lanes));
  ValueList next = emitTile(loop, first, vector.lanes,
                            running.take_front(loop.getNumResults()));

  llvm::SaveAndRestore restore(context);
  context.lanes = context.lanes.with(vector.dim, vector.lanes, vector.rank);
  // With no identity to start from, a lane starts from its first contribution.
  for (const CustomReduction &own : vector.customReductions) {
    Value isFirst = builder.createOrFold<arith::CmpIOp>(loc, CmpIPredicate::eq,
                                                        tile, index(loc, 0));
    next[own.position] = arith::SelectOp::create(
        builder, loc, context.lanes.spread({isFirst}, dimsOf(own.contribution)),
        lanesOf(own.contribution).value, next[own.position]);
  }
  for (auto [selection, before] : llvm::zip_equal(
           vector.selections, running.drop_front(loop.getNumResults()))) {
    for (unsigned position : selection.positions)
      if (takesCounter(loop, selection, position))
        next[position] = running[position];
    DimSet dims = dimsOf(loop.getRegionIterArg(selection.positions.front()));
    Value now = arith::IndexCastOp::create(builder, loc, before.getType(),
                                           get(loop.getInductionVar(), dims));
    next.push_back(
        arith::SelectOp::create(builder, loc, get(selection.test, dims),
                                selection.replacesIf ? now : before,
                                selection.replacesIf ? before : now));
  }
  return next;
}

ValueList TileEmitter::emitLaneWiseTiles(scf::ForOp loop, Value tiles,
                                         ValueRange carried) {
  Location loc = loop.getLoc();
  const LoopPlan &vector = *plan.vectorLoop(loop);
  LaneSpace wide = context.lanes.with(vector.dim, vector.lanes, vector.rank);
  auto widened = [&](Value value, DimSet dims, unsigned position) {
    return wide.spread({value, dims},
                       plan.variation.of(loop.getRegionIterArg(position)));
  };
  ValueList starts(carried);
  for (auto [position, start] : llvm::enumerate(starts))
    if (!vector.recurrences[position].scan)
      start = widened(start, dimsOf(loop.getRegionIterArg(position)), position);
  for (const Selection &selection : vector.selections)
    starts.push_back(widened(arith::ConstantIntOp::create(builder, loc, -1, 32),
                             0, selection.positions.front()));

  ValueList ends = emitSteps(loc, index(loc, 0), tiles, 1, starts,
                             [&](Value tile, ValueRange running) {
                               return emitLaneWiseTile(loop, tile, running);
                             });
  for (const Selection &selection : llvm::reverse(vector.selections))
    mergeSelection(loop, selection, ends.pop_back_val(), ends);
  for (const CustomReduction &own : vector.customReductions)
    ends[own.position] = mergeCustomReduction(loop, own, carried[own.position],
                                              ends[own.position]);
  return ends;
}

ValueList TileEmitter::emitLaneWise(scf::ForOp loop, Value trips,
                                    ValueRange carried) {
  Location loc = loop.getLoc();
  const LoopPlan &vector = *plan.vectorLoop(loop);
  Value done = index(loc, 0);
  ValueList next(carried);
  if (context.splitsLeft > 0 || vector.isWhole) {
    Value tiles = countFullTiles(loop, trips);
    // Lanes number their iterations in 32 bits.
    if (!vector.selections.empty())
      tiles = builder.createOrFold<arith::MinSIOp>(
          loc, tiles, index(loc, INT32_MAX / vector.lanes));
    Value hasTile = builder.createOrFold<arith::CmpIOp>(loc, CmpIPredicate::sgt,
                                                        tiles, done);
    next = emitUniformIf(loc, hasTile, carried.getTypes(), [&](bool any) {
      return any ? emitLaneWiseTiles(loop, tiles, carried) : ValueList(carried);
    });
    done = builder.createOrFold<arith::MulIOp>(loc, tiles,
                                               index(loc, vector.lanes));
  }
  llvm::SaveAndRestore restore(context);
  context.splitsLeft -= context.splitsLeft > 0;
  return emitSteps(loc, done, trips, 1, next,
                   [&](Value iteration, ValueRange running) {
                     return emitTile(loop, iteration, 1, running);
                   });
}
