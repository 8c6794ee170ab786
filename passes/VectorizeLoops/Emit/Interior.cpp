// A loop with an interior alternates between two kinds of step: a run of full
// tiles that lie in the interior, and a single tile that does not, which is
// emitted as a remainder loop is.

#include "passes/VectorizeLoops/Emit/TileEmitter.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;
using arith::CmpIPredicate;

namespace {
/// Whether a condition holds for a whole tile.
struct Verdict {
  Value holds;
  /// By how many iterations the tile may advance before the condition fails. It
  /// is an unsigned `i64`, which may wrap, unlike an `index` that feeds a
  /// bound. Null if there is no limit.
  Value room = {};
};

class InteriorTest {
public:
  using InTile = function_ref<Polynomial(const Symbol &)>;

  /// Without a `counter`, the verdict has no room.
  InteriorTest(OpBuilder &builder, Location loc, IndexAnalysis &analysis,
               InTile inTile, std::optional<Symbol> counter)
      : builder(builder), loc(loc), analysis(analysis), inTile(inTile),
        counter(std::move(counter)) {}

  Verdict emit(const Interior &interior) {
    Verdict all{arith::ConstantIntOp::create(builder, loc, 1, 1)};
    for (const Interior::Condition &condition : interior.conditions)
      all = both(all, emit(condition));
    return all;
  }

private:
  template <typename Op, typename... Operands>
  Value create(Operands... operands) {
    return builder.createOrFold<Op>(loc, operands...);
  }
  Value number(int64_t value) {
    return arith::ConstantIntOp::create(builder, loc, value, 64);
  }

  Value least(Value lhs, Value rhs) {
    if (!lhs || !rhs)
      return lhs ? lhs : rhs;
    return create<arith::MinUIOp>(lhs, rhs);
  }

  Verdict both(Verdict lhs, Verdict rhs) {
    return {create<arith::AndIOp>(rhs.holds, lhs.holds),
            least(lhs.room, rhs.room)};
  }

  Verdict either(Verdict lhs, Verdict rhs) {
    Verdict any{create<arith::OrIOp>(lhs.holds, rhs.holds)};
    if (lhs.room || rhs.room) {
      Value first = lhs.room ? lhs.room : number(-1);
      Value second = rhs.room ? rhs.room : number(-1);
      any.room = create<arith::SelectOp>(lhs.holds, first, second);
    }
    return any;
  }

  std::optional<int64_t> slopeOf(const Polynomial &side) {
    FailureOr<Polynomial> slope = side.coefficientOf(*counter);
    if (failed(slope) || !Interval::ofSignedBits(32).contains(slope->range()))
      return std::nullopt;
    return slope->asConstant();
  }

  Value stepsBetween(Value from, Value to, int64_t step) {
    Value distance = create<arith::SubIOp>(to, from);
    return create<arith::DivUIOp>(distance, number(step));
  }

  Value roomBeforeWrapping(const Polynomial &side, Value value, int64_t slope) {
    if (slope == 0 || side.range().isBounded())
      return {};
    return slope > 0 ? stepsBetween(value, number(INT64_MAX), slope)
                     : stepsBetween(number(INT64_MIN), value, -slope);
  }

  Verdict order(const Polynomial &low, const Polynomial &high,
                bool allowsEqual);
  Verdict emit(const Interior::Condition &condition);

  OpBuilder &builder;
  Location loc;
  IndexAnalysis &analysis;
  InTile inTile;
  std::optional<Symbol> counter;
};
} // namespace

Verdict InteriorTest::order(const Polynomial &low, const Polynomial &high,
                            bool allowsEqual) {
  Polynomial lowHere = low.substitute(inTile),
             highHere = high.substitute(inTile);
  if (!lowHere.isValid() || !highHere.isValid() || low == high)
    return {arith::ConstantIntOp::create(builder, loc,
                                         low == high && allowsEqual, 1)};
  Value lhs = analysis.materialize(builder, loc, lowHere);
  Value rhs = analysis.materialize(builder, loc, highHere);
  Value holds = create<arith::CmpIOp>(
      allowsEqual ? CmpIPredicate::sle : CmpIPredicate::slt, lhs, rhs);
  if (!counter)
    return {holds};

  std::optional<int64_t> lowSlope = slopeOf(low), highSlope = slopeOf(high);
  if (!lowSlope || !highSlope)
    return {holds, number(0)};
  lhs = create<arith::IndexCastOp>(builder.getI64Type(), lhs);
  rhs = create<arith::IndexCastOp>(builder.getI64Type(), rhs);
  Value room = roomBeforeWrapping(low, lhs, *lowSlope);
  room = least(room, roomBeforeWrapping(high, rhs, *highSlope));
  if (*lowSlope > *highSlope) {
    Value limit = create<arith::SubIOp>(rhs, number(allowsEqual ? 0 : 1));
    room = least(room, stepsBetween(lhs, limit, *lowSlope - *highSlope));
  }
  return {holds, room};
}

Verdict InteriorTest::emit(const Interior::Condition &condition) {
  const SymbolicRange &low = condition.low, &high = condition.high;
  Verdict verdict = order(low.last, high.first, condition.allowsEqual);
  if (condition.eitherWay)
    verdict =
        either(verdict, order(high.last, low.first, condition.allowsEqual));
  // A side whose ends are out of order has wrapped within the tile.
  for (const SymbolicRange *side : {&low, &high})
    if (!side->first.range().isBounded() || !side->last.range().isBounded())
      verdict = both(verdict, order(side->first, side->last, true));
  return verdict;
}

/// Gives the carried values, and then the number of the next tile.
ValueList TileEmitter::emitRun(scf::ForOp loop, Value tile, Value trips,
                               ValueRange carried, bool isOnlyTile) {
  Location loc = loop.getLoc();
  const LoopPlan &vector = *plan.vectorLoop(loop);
  Value lanes = index(loc, vector.lanes);
  Value first = builder.createOrFold<arith::MulIOp>(loc, tile, lanes);
  Value following =
      builder.createOrFold<arith::AddIOp>(loc, tile, index(loc, 1));
  tileStarts.map(loop.getInductionVar(), first);
  auto inTile = [&](const Symbol &variable) -> Polynomial {
    Value source = plan.values.sourceOf(variable);
    if (!isDefinedInside(source, plan.scope))
      return variable;
    Value start = tileStarts.lookupOrNull(source);
    return plan.values.polynomial(start ? start : emitted.lookup(source));
  };
  std::optional<Symbol> counter;
  if (!isOnlyTile)
    counter = plan.values.variableFor(loop.getInductionVar());
  Verdict inside = InteriorTest(builder, loc, plan.values, inTile, counter)
                       .emit(vector.interior);
  Value fullTiles = countFullTiles(loop, trips);
  Value isFull = builder.createOrFold<arith::CmpIOp>(loc, CmpIPredicate::slt,
                                                     tile, fullTiles);

  auto emitBorder = [&] {
    Value end = builder.createOrFold<arith::MinSIOp>(
        loc, builder.createOrFold<arith::AddIOp>(loc, first, lanes), trips);
    ValueList next = emitRemainder(loop, first, end, carried);
    next.push_back(following);
    return next;
  };
  auto emitInterior = [&] {
    llvm::SaveAndRestore restore(context);
    context.interiors.push_back(&vector.interior);
    Value end = fullTiles;
    if (inside.room) {
      Value more = builder.createOrFold<arith::DivUIOp>(
          loc,
          builder.createOrFold<arith::IndexCastOp>(loc, end.getType(),
                                                   inside.room),
          lanes);
      more = builder.createOrFold<arith::MinUIOp>(
          loc, more, builder.createOrFold<arith::SubIOp>(loc, end, following));
      // The minimum never changes the value, but tells range analysis its
      // bound.
      end = builder.createOrFold<arith::MinSIOp>(
          loc, builder.createOrFold<arith::AddIOp>(loc, following, more), end);
    }
    ValueList next = isOnlyTile ? emitTile(loop, first, vector.lanes, carried)
                                : emitFullTiles(loop, tile, end, carried);
    next.push_back(end);
    return next;
  };
  SmallVector<Type> types(carried.getTypes());
  types.push_back(tile.getType());
  return emitUniformIf(
      loc, builder.createOrFold<arith::AndIOp>(loc, inside.holds, isFull),
      types, [&](bool side) { return side ? emitInterior() : emitBorder(); });
}

ValueList TileEmitter::emitInteriorAndBorders(scf::ForOp loop, Value trips,
                                              ValueRange carried) {
  Location loc = loop.getLoc();
  int64_t lanes = plan.vectorLoop(loop)->lanes;
  int64_t mostTrips = plan.values.range(loop.getUpperBound()).max;
  Value zero = index(loc, 0);
  if (mostTrips <= lanes)
    return emitSteps(loc, zero, trips, lanes, carried,
                     [&](Value, ValueRange running) {
                       ValueList next = emitRun(loop, zero, trips, running,
                                                /*isOnlyTile=*/true);
                       next.pop_back();
                       return next;
                     });

  Value iterations = builder.createOrFold<arith::MaxSIOp>(loc, trips, zero);
  Value tiles = builder.createOrFold<arith::CeilDivUIOp>(loc, iterations,
                                                         index(loc, lanes));
  ValueList starts(carried);
  starts.push_back(zero);
  auto runs = scf::WhileOp::create(builder, loc, ValueRange(starts).getTypes(),
                                   starts, nullptr, nullptr);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(runs.getBeforeBody());
  Value goesOn = arith::CmpIOp::create(builder, loc, CmpIPredicate::slt,
                                       runs.getBeforeArguments().back(), tiles);
  scf::ConditionOp::create(builder, loc, goesOn, runs.getBeforeArguments());

  builder.setInsertionPointToStart(runs.getAfterBody());
  ValueRange running = runs.getAfterArguments();
  // The clamp never changes the value, but tells range analysis its bounds.
  Value done = arith::MaxSIOp::create(builder, loc, running.back(), zero);
  done = arith::MinSIOp::create(builder, loc, done,
                                index(loc, (mostTrips - 1) / lanes));
  ValueList next =
      emitRun(loop, done, trips, running.drop_back(), /*isOnlyTile=*/false);
  scf::YieldOp::create(builder, loc, next);
  return runs.getResults().drop_back();
}
