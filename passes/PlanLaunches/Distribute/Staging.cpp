#include "passes/PlanLaunches/Distribute/Staging.h"

#include "lib/IR/Elements.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/Distribute/LocalArray.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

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
    int64_t best = choosePitch(columns, bytes, readers.alignmentBytes, cost);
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

Staging::Pending Staging::start(Group &group, const Source &source, Value array,
                                const Index &base, Value isWanted) const {
  ImplicitLocOpBuilder &b = group.b;
  Distribution rows = runs.read(1, 0), columns = runs.read(0, 1);
  Index ownRow = laneAt(rows.items, group.item);
  Index ownColumn = laneAt(columns.items, group.item);
  int64_t count = runs.starts.registers.lanes();
  Pending pending = {array, nullptr, {}};
  if (!copiesAsynchronously(group, source.columns))
    pending.registers =
        group.allocateRegisters(value.getType(), count * runs.length);
  isWanted = both(b, isWanted, runs.includes(group));

  for (int64_t number : llvm::seq(count)) {
    Index row = ownRow + laneAt(rows.registers, number);
    Index column = ownColumn + laneAt(columns.registers, number);
    Index place = base + row * pitch + column;
    Index launchRow = source.firstRow + row;
    Run run = {source.columns, source.firstColumn + column, runs.length,
               source.batch, source.rows.contains(b, launchRow)};
    source.rows.locate(b, run.mapping, launchRow);

    auto store = [&](Value element, Value into, const Index &at) {
      memref::StoreOp::create(b, element, into, at.getValue(b));
    };
    auto toRegisters = [&](IRMapping &mapping, const Index &lane) {
      Value element = recompute(b, root, value, mapping);
      store(element, pending.registers, lane + number * runs.length);
    };
    auto toArray = [&](IRMapping &mapping, const Index &lane) {
      Value element = recompute(b, root, value, mapping);
      store(element, array, place + lane);
    };
    auto pad = [&](IRMapping &, const Index &lane) {
      Value zero = arith::ConstantOp::create(b, b.getZeroAttr(value.getType()));
      store(zero, array, place + lane);
    };
    auto whole = [&] {
      if (pending.registers) {
        run.emitWhole(b, toRegisters);
        return ValueList();
      }
      auto load = value.getDefiningOp<memref::LoadOp>();
      IRMapping mapping = run.mapping;
      source.columns.locate(b, mapping, run.first);
      ValueList indices;
      for (Value index : load.getIndices())
        indices.push_back(recompute(b, root, index, mapping));
      AsyncCopyOp::create(b, runs.length, load.getMemref(), indices, array,
                          place.getValue(b));
      return ValueList();
    };
    auto partial = [&] {
      emitIf(b, isWanted, [&] { run.emitPartial(b, toArray, pad); });
      return ValueList();
    };
    Value isWhole = both(b, run.isWhole(b), isWanted);
    emitIf(b, isWhole, {}, whole, partial);
    pending.runs.emplace_back(isWhole, place);
  }
  return pending;
}

static void storeRuns(ImplicitLocOpBuilder &b,
                      const Staging::Pending &pending) {
  auto held = cast<MemRefType>(pending.registers.getType());
  int64_t length = held.getNumElements() / std::ssize(pending.runs);
  for (auto [number, run] : llvm::enumerate(pending.runs))
    emitIf(b, run.first, [&] {
      Value from = Index(static_cast<int64_t>(number) * length).getValue(b);
      Value lanes = vector::LoadOp::create(
          b, VectorType::get(length, held.getElementType()), pending.registers,
          from);
      vector::StoreOp::create(b, lanes, pending.array, run.second.getValue(b));
    });
}

void Staging::finish(Group &group, ArrayRef<Pending> pending) {
  bool isAsynchronous = false;
  for (const Pending &each : pending) {
    if (each.registers)
      storeRuns(group.b, each);
    isAsynchronous |= !each.registers;
  }
  if (isAsynchronous)
    AsyncWaitOp::create(group.b);
  gpu::BarrierOp::create(group.b);
}
