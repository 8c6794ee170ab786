#include "passes/PlanLaunches/Distribute/Staging.h"

#include "lib/IR/Elements.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/Distribute/LocalArray.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

Staging::Staging(const Machine &machine, Operation *root, Value value,
                 int64_t rows, int64_t columns, const Readers &readers)
    : root(root), value(value),
      runs(machine, rows, columns, elementByteSize(value.getType())) {
  int64_t bytes = elementByteSize(value.getType()), least = INT64_MAX;
  for (int64_t skip : {1, 2, 4}) {
    Runs dealt(machine, rows, columns, bytes, skip);
    auto cost = [&](int64_t candidate) {
      return countPasses(dealt.read(candidate, 1), dealt.length, bytes,
                         candidate) +
             readers.countPasses(candidate);
    };
    int64_t best = choosePitch(columns, bytes, readers.paddingBytes, cost);
    if (int64_t passes = cost(best); passes < least) {
      least = passes;
      runs = dealt;
      pitch = best;
    }
  }
}

int64_t Staging::countBytes() const {
  return llvm::alignTo(countElements() * elementByteSize(value.getType()), 16);
}

/// The value must be a plain load, whose runs are aligned at both ends.
bool Staging::copiesAsynchronously(const Group &group,
                                   const TileSide &columns) const {
  constexpr int64_t leastBytes = 4;
  auto load = value.getDefiningOp<memref::LoadOp>();
  int64_t bytes = runs.length * elementByteSize(value.getType());
  if (!group.machine.hasAsyncCopies || !load || bytes < leastBytes ||
      pitch % runs.length != 0 || !load.getMemRefType().isLastDimUnitStride() ||
      group.alignments.lookup(load.getMemref()) < bytes)
    return false;
  IndexAnalysis analysis;
  Value counter = scf::ForOp(columns.loops.back()).getInductionVar();
  auto stepOf = [&](Value index) {
    Address alone = {load.getMemref(), {analysis.polynomial(index)}, true};
    return Stride::of(analysis, alone, counter).asConstant();
  };
  return stepOf(load.getIndices().back()) == 1 &&
         llvm::all_of(load.getIndices().drop_back(),
                      [&](Value index) { return stepOf(index) == 0; });
}

void Staging::copyAsynchronously(ImplicitLocOpBuilder &b, const Run &run,
                                 Value array, const Index &place) const {
  auto load = value.getDefiningOp<memref::LoadOp>();
  IRMapping mapping = run.mapping;
  run.along.locate(b, mapping, run.first);
  ValueList indices;
  for (Value index : load.getIndices())
    indices.push_back(recompute(b, root, index, mapping));
  AsyncCopyOp::create(b, runs.length, load.getMemref(), indices, array,
                      place.getValue(b));
}

/// Whether each run of `length` among the `count` points of `span` is whole, or
/// can repeat one that is. The whole group agrees on it.
static Value hasWholeRuns(ImplicitLocOpBuilder &b, const Staging::Span &span,
                          int64_t count, int64_t length) {
  Value isInside =
      compare(b, CmpIPredicate::sle, span.first, span.side.extent - count);
  bool isOneLoop = span.side.loops.size() == 1;
  if (span.needsZeros && isOneLoop)
    return isInside;
  Value isEven = span.side.hasWholeRuns(b, length);
  if (span.needsZeros)
    return both(b, isInside, isEven);
  return isOneLoop ? b.createOrFold<arith::OrIOp>(isInside, isEven) : isEven;
}

/// The run at `offset` in `span`, or the last whole one.
static Index clampRun(const Staging::Span &span, const Index &offset,
                      int64_t length) {
  Index first = span.first + offset;
  return span.needsZeros ? first
                         : min(first, (span.side.extent / length - 1) * length);
}

/// The usual case, which has no test for any run.
void Staging::startWholeRuns(Group &group, const Source &source,
                             const Pending &pending) const {
  ImplicitLocOpBuilder &b = group.b;
  Distribution rows = runs.read(1, 0), columns = runs.read(0, 1);
  Index ownRow = laneAt(rows.items, group.item);
  Index ownColumn = laneAt(columns.items, group.item);
  for (int64_t number : llvm::seq(runs.starts.registers.lanes())) {
    Run run = {source.columns.side,
               clampRun(source.columns,
                        ownColumn + laneAt(columns.registers, number),
                        runs.length),
               runs.length, source.batch, nullptr};
    source.rows.side.locate(
        b, run.mapping,
        clampRun(source.rows, ownRow + laneAt(rows.registers, number), 1));
    if (!pending.registers) {
      copyAsynchronously(b, run, pending.array, pending.places[number]);
      continue;
    }
    run.emitWhole(b, [&](IRMapping &mapping, const Index &lane) {
      Value element = recompute(b, root, value, mapping);
      memref::StoreOp::create(b, element, pending.registers,
                              (lane + number * runs.length).getValue(b));
    });
  }
}

/// This stays a loop, so that none of its addresses is computed ahead of the
/// steps and keeps a register.
void Staging::fillRunByRun(Group &group, const Source &source,
                           const Pending &pending, const Index &base) const {
  ImplicitLocOpBuilder &b = group.b;
  auto fillRun = [&](const Index &number, ValueRange) {
    Distribution rows = runs.read(1, 0), columns = runs.read(0, 1);
    Index row = laneAt(rows.items, group.item),
          column = laneAt(columns.items, group.item);
    row = row + laneAt(rows.registers, number);
    column = column + laneAt(columns.registers, number);
    Index place = base + row * pitch + column;
    Index launchRow = source.rows.first + row;
    Run run = {source.columns.side, source.columns.first + column, runs.length,
               source.batch, source.rows.side.contains(b, launchRow)};
    source.rows.side.locate(b, run.mapping, launchRow);
    auto store = [&](IRMapping &mapping, const Index &lane) {
      Value element = recompute(b, root, value, mapping);
      memref::StoreOp::create(b, element, pending.array,
                              (place + lane).getValue(b));
    };
    auto pad = [&](IRMapping &, const Index &lane) {
      Value zero = arith::ConstantOp::create(b, b.getZeroAttr(value.getType()));
      memref::StoreOp::create(b, zero, pending.array,
                              (place + lane).getValue(b));
    };
    auto whole = [&] {
      if (pending.registers)
        run.emitWhole(b, store);
      else
        copyAsynchronously(b, run, pending.array, place);
      return ValueList();
    };
    auto partial = [&] {
      run.emitPartial(b, store, pad);
      return ValueList();
    };
    return emitIf(b, run.isWhole(b), {}, whole, partial);
  };
  emitFor(b, 0, runs.starts.registers.lanes(), 1, {}, fillRun);
}

Staging::Pending Staging::start(Group &group, const Source &source, Value array,
                                const Index &base, Value isWanted) const {
  ImplicitLocOpBuilder &b = group.b;
  Value takesPart = runs.includes(group);
  Value isUsual = hasWholeRuns(b, source.rows, runs.rows, 1);
  isUsual = both(b, isUsual,
                 hasWholeRuns(b, source.columns, runs.columns, runs.length));
  Pending pending = {array, nullptr, both(b, isUsual, takesPart), {}};
  int64_t count = runs.starts.registers.lanes();
  if (!copiesAsynchronously(group, source.columns.side))
    pending.registers =
        group.allocateRegisters(value.getType(), count * runs.length);
  Distribution places = runs.read(pitch, 1);
  Index own = base + laneAt(places.items, group.item);
  for (int64_t number : llvm::seq(count))
    pending.places.push_back(own + laneAt(places.registers, number));

  auto usual = [&] {
    startWholeRuns(group, source, pending);
    return ValueList();
  };
  auto atEdge = [&] {
    emitIf(b, both(b, isWanted, takesPart),
           [&] { fillRunByRun(group, source, pending, base); });
    return ValueList();
  };
  emitIf(b, pending.areInRegisters, {}, usual, atEdge);
  return pending;
}

static void storeRuns(ImplicitLocOpBuilder &b,
                      const Staging::Pending &pending) {
  auto held = cast<MemRefType>(pending.registers.getType());
  int64_t length = held.getNumElements() / std::ssize(pending.places),
          first = 0;
  for (const Index &place : pending.places) {
    Value from = Index(std::exchange(first, first + length)).getValue(b);
    Value lanes = vector::LoadOp::create(
        b, VectorType::get(length, held.getElementType()), pending.registers,
        from);
    vector::StoreOp::create(b, lanes, pending.array, place.getValue(b));
  }
}

void Staging::finish(Group &group, ArrayRef<Pending> pending) {
  bool isAsynchronous = false;
  for (const Pending &each : pending) {
    if (each.registers)
      emitIf(group.b, each.areInRegisters, [&] { storeRuns(group.b, each); });
    isAsynchronous |= !each.registers;
  }
  if (isAsynchronous)
    AsyncWaitOp::create(group.b);
  gpu::BarrierOp::create(group.b);
}
