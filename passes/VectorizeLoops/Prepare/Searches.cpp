// In a search, lanes only skip the iterations that change nothing. The scalar
// body runs the others, so it needs no vector form:
//
//   while i < n and the search goes on
//     end = the first iteration at which some load enters a new page, or n
//     skip tiles up to `end` while no lane stops
//     from the first lane that stops, run up to a tile's worth of scalar code
//
// Iteration i is one that the scalar loop runs, so the lanes read no page that
// the scalar loop would not. The last tile before `end` overlaps the one before
// it, and so needs no mask.

#include "passes/VectorizeLoops/Prepare/Searches.h"

#include "lib/Analysis/MemRefExtent.h"
#include "lib/Analysis/Recurrence.h"
#include "lib/Analysis/Search.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/ControlFlow.h"
#include "lib/Transforms/Probe.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace multiramp;
using arith::CmpIPredicate;

/// The lanes of a tile are numbered in a byte.
static constexpr int64_t maxLanes = 128;

namespace {

class SearchExpansion {
public:
  SearchExpansion(scf::ForOp loop, Search search)
      : b(loop.getLoc(), loop), loop(loop), search(search) {}

  /// These give the results of the loop.
  ValueList emitScalar();
  ValueList emitWithLanes(int64_t lanes, ArrayRef<memref::LoadOp> loads,
                          int64_t pageBytes);

private:
  using Step = function_ref<ValueList(Index, ValueRange)>;

  Value below(const Index &lhs, const Index &rhs) {
    return compare(b, CmpIPredicate::slt, lhs, rhs);
  }
  Value goesOn(ValueRange state);
  ValueList emitWhile(const Index &start, ValueRange state,
                      function_ref<Value(Index, ValueRange)> test, Step step);
  ValueList emitIterations(const Index &from, const Index &to,
                           ValueRange state);
  Index countIterationsOnPage(memref::LoadOp load, const Index &iteration,
                              int64_t pageBytes);
  scf::ForOp
  emitTile(const Index &first, int64_t lanes, ValueRange state, Value start,
           function_ref<Value(Value running, Value lane, Value stops)> combine);
  ValueList findNextIterations(const Index &from, const Index &end,
                               int64_t lanes, ValueRange state);

  ImplicitLocOpBuilder b;
  scf::ForOp loop;
  Search search;
};

} // namespace

Value SearchExpansion::goesOn(ValueRange state) {
  IRMapping copies;
  copies.map(loop.getRegionIterArgs(), state);
  if (Operation *comparison = search.test.getDefiningOp())
    b.clone(*comparison, copies);
  return b.createOrFold<arith::XOrIOp>(
      copies.lookup(search.test),
      arith::ConstantIntOp::create(b, !search.goesOnIf, 1));
}

/// The loop carries a position and then `state`, and so do its results.
ValueList
SearchExpansion::emitWhile(const Index &start, ValueRange state,
                           function_ref<Value(Index, ValueRange)> test,
                           Step step) {
  ValueList starts{start.getValue(b)};
  llvm::append_range(starts, state);
  auto lowered = scf::WhileOp::create(b, ValueRange(starts).getTypes(), starts,
                                      nullptr, nullptr);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(lowered.getBeforeBody());
  ValueRange running = lowered.getBeforeArguments();
  scf::ConditionOp::create(
      b, test(Index(b, running.front()), running.drop_front()), running);
  b.setInsertionPointToStart(lowered.getAfterBody());
  running = lowered.getAfterArguments();
  scf::YieldOp::create(b,
                       step(Index(b, running.front()), running.drop_front()));
  return lowered.getResults();
}

ValueList SearchExpansion::emitIterations(const Index &from, const Index &to,
                                          ValueRange state) {
  auto test = [&](const Index &iteration, ValueRange running) -> Value {
    Value isLeft = below(iteration, to);
    return arith::AndIOp::create(b, isLeft, goesOn(running));
  };
  return emitWhile(
      from, state, test, [&](const Index &iteration, ValueRange running) {
        IRMapping copies;
        copies.map(loop.getInductionVar(), iteration.getValue(b));
        copies.map(loop.getRegionIterArgs(), running);
        copies.map(
            search.test,
            arith::ConstantIntOp::create(b, search.goesOnIf, 1).getResult());
        for (Operation &op : loop.getBody()->without_terminator())
          if (&op != search.test.getDefiningOp())
            b.clone(op, copies);
        ValueList next{(iteration + 1).getValue(b)};
        for (Value yielded : loop.getYieldedValues())
          next.push_back(copies.lookupOrDefault(yielded));
        return next;
      });
}

ValueList SearchExpansion::emitScalar() {
  return ValueList(llvm::drop_begin(
      emitIterations(0, Index(b, loop.getUpperBound()), loop.getInitArgs())));
}

/// How many iterations, from `iteration` on, `load` stays on one page.
Index SearchExpansion::countIterationsOnPage(memref::LoadOp load,
                                             const Index &iteration,
                                             int64_t pageBytes) {
  IndexAnalysis analysis;
  Address address =
      Address::resolve(analysis, load.getMemref(), load.getIndices());
  Polynomial linear = address.linear(analysis);
  Symbol counter = analysis.variableFor(loop.getInductionVar());
  int64_t stride = *linear.coefficientOf(counter)->asConstant();
  if (stride == 0)
    return INT64_MAX;

  int64_t bytes = elementByteSize(load.getType());
  Index element(b, MemRefExtent::build(b, address.buffer).offset);
  element = element +
            Index(b, analysis.materialize(
                         b, b.getLoc(), linear - Polynomial(counter) * stride));
  element = element + iteration * stride;
  Index start(
      b, memref::ExtractAlignedPointerAsIndexOp::create(b, address.buffer));
  Index onPage = (start + element * bytes) % pageBytes;
  return (stride > 0 ? pageBytes - 1 - onPage : onPage) /
             (std::abs(stride) * bytes) +
         1;
}

/// A loop of one tile, which reduces whether each iteration stops the lanes.
scf::ForOp
SearchExpansion::emitTile(const Index &first, int64_t lanes, ValueRange state,
                          Value start,
                          function_ref<Value(Value, Value, Value)> combine) {
  auto outcomeOf = [&](Value condition) { return search.outcomeOf(condition); };
  scf::ForOp tile = emitFor(
      b, 0, lanes, 1, start, [&](const Index &lane, ValueRange running) {
        Probe probe(b, Probe::Checks::Stop, outcomeOf);
        probe.copies.map(loop.getInductionVar(), (first + lane).getValue(b));
        probe.copies.map(loop.getRegionIterArgs(), state);
        probe.copies.map(
            search.test,
            arith::ConstantIntOp::create(b, search.goesOnIf, 1).getResult());
        // `findProbedLoads` has seen that the body can be copied.
        (void)probe.copy(*loop.getBody());
        for (auto [before, after] :
             llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues()))
          probe.expect(probe.copies.lookupOrDefault(after),
                       probe.copies.lookup(before));
        Value stops = probe.finish();
        return ValueList{combine(running.front(), lane.getValue(b), stops)};
      });
  Schedule{.lanes = lanes}.attachTo(tile);
  return tile;
}

/// The range of iterations that the scalar body runs next. It is empty, and at
/// `end`, if all up to there can be skipped. `end` is at least `lanes`.
ValueList SearchExpansion::findNextIterations(const Index &from,
                                              const Index &end, int64_t lanes,
                                              ValueRange state) {
  Index lastTile = end - lanes;
  auto isClear = [&](const Index &first) -> Value {
    Value no = arith::ConstantIntOp::create(b, 0, 1);
    scf::ForOp any = emitTile(first, lanes, state, no,
                              [&](Value running, Value, Value stops) -> Value {
                                return arith::OrIOp::create(b, running, stops);
                              });
    if (Attribute request = loop->removeAttr(requestAttrName)) {
      any->setAttr(requestAttrName, request);
      Schedule wanted = Schedule::of(loop);
      StringRef narrowed =
          wanted.lanes > lanes ? "to number them in a byte" : wanted.narrowed;
      Schedule{.lanes = lanes, .narrowed = narrowed}.attachTo(any);
    }
    return arith::CmpIOp::create(b, CmpIPredicate::eq, any.getResult(0), no);
  };
  auto skips = [&](const Index &first, ValueRange) {
    Value isInside = below(first, lastTile);
    return emitIf(
               b, isInside, b.getI1Type(),
               [&] { return ValueList{isClear(first)}; },
               [&] { return ValueList{isInside}; })
        .front();
  };
  auto advance = [&](const Index &first, ValueRange) {
    return ValueList{(first + lanes).getValue(b)};
  };
  Index first =
      min(Index(b, emitWhile(from, {}, skips, advance).front()), lastTile);

  Type byte = b.getI8Type();
  Value none =
      arith::ConstantOp::create(b, b.getIntegerAttr(byte, APInt(8, lanes)));
  scf::ForOp least = emitTile(
      first, lanes, state, none,
      [&](Value running, Value lane, Value stops) -> Value {
        Value number = arith::IndexCastOp::create(b, byte, lane);
        return arith::MinUIOp::create(
            b, running, arith::SelectOp::create(b, stops, number, none));
      });
  Index stop = first + Index(b, arith::IndexCastUIOp::create(
                                    b, b.getIndexType(), least.getResult(0)));
  stop = max(stop, from);
  // If the search often stops and goes on, a tile is paid for only now and
  // then.
  Index last = stop + min(end - stop, lanes);
  Value begin = stop.getValue(b);
  return {begin, last.getValue(b)};
}

ValueList SearchExpansion::emitWithLanes(int64_t lanes,
                                         ArrayRef<memref::LoadOp> loads,
                                         int64_t pageBytes) {
  Index trips(b, loop.getUpperBound());
  auto test = [&](const Index &iteration, ValueRange state) -> Value {
    Value isLeft = below(iteration, trips);
    return arith::AndIOp::create(b, isLeft, goesOn(state));
  };
  auto step = [&](const Index &from, ValueRange state) {
    Index count = trips - from;
    for (memref::LoadOp load : loads)
      count = min(count, countIterationsOnPage(load, from, pageBytes));
    Index end = from + count;
    SmallVector<Type> types(2, b.getIndexType());
    ValueList range = emitIf(
        b, below(end, lanes), types,
        [&] { return ValueList{from.getValue(b), end.getValue(b)}; },
        [&] { return findNextIterations(from, end, lanes, state); });
    return emitIterations(Index(b, range[0]), Index(b, range[1]), state);
  };
  return ValueList(
      llvm::drop_begin(emitWhile(0, loop.getInitArgs(), test, step)));
}

/// The schedule of a parallel loop is a list, which is taken to have lanes.
static bool hasSeveralLanes(Operation *loop) {
  return isa<scf::ParallelOp>(loop) || Schedule::of(loop).lanes > 1;
}

/// Why the search cannot have lanes, apart from its ops; empty if it can.
static StringRef findObstacle(scf::ForOp loop, const Machine &machine) {
  if (machine.pageBytes == 0)
    return "on this device, lanes could read past the end of the search";
  for (Operation *op = loop->getParentOp(); op; op = op->getParentOp())
    if (isa<scf::ForOp, scf::ParallelOp>(op) && wantsLanes(op) &&
        hasSeveralLanes(op))
      return "it is a search, and a loop around it has lanes";
  return "";
}

static void expandSearch(scf::ForOp loop, const Machine &machine) {
  Search search = *Search::match(loop);
  int64_t lanes = std::min(Schedule::of(loop).lanes, maxLanes);
  std::optional<SmallVector<memref::LoadOp>> loads =
      search.findProbedLoads(loop);
  StringRef obstacle = loads ? findObstacle(loop, machine)
                             : "it is a search, and lanes past its end could "
                               "fault or have an effect";

  SearchExpansion expansion(loop, search);
  if (lanes > 1 && obstacle.empty()) {
    loop->replaceAllUsesWith(
        expansion.emitWithLanes(lanes, *loads, machine.pageBytes));
    return loop.erase();
  }
  if (hasRequest(loop) && wantsRemarks(loop)) {
    if (lanes > 1)
      emitTaggedRemark(loop.getLoc(), RemarkTag::CarriedDependence)
          << "left scalar: " << obstacle;
    else
      emitTaggedRemark(loop.getLoc(), RemarkTag::Vectorized)
          << "vectorized with 1 lane";
  }
  loop->replaceAllUsesWith(expansion.emitScalar());
  loop.erase();
}

void vectorize::expandSearches(Operation *root, const Machine &machine) {
  root->walk([&](scf::ForOp loop) {
    if (loop.getNumResults() > 0 && isInNormalForm(loop) &&
        Search::match(loop) &&
        matchRecurrences(loop).front().kind == Recurrence::Kind::Search)
      expandSearch(loop, machine);
  });
}
