#include "passes/PlanLaunches/CPU/CPUPlanner.h"

#include "lib/IR/Remarks.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "lib/IR/Weights.h"
#include "lib/Transforms/Mapping.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/Common/Launch.h"
#include "passes/PlanLaunches/Common/Outline.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

/// Views are recomputed inside a task, so that alias analysis sees which of
/// them share a buffer. Weights are passed, so that equal layers of a model
/// share their code.
static bool isRecomputed(Operation *op) {
  auto global = dyn_cast<memref::GetGlobalOp>(op);
  return global ? countBytes(global.getType()) < leastWeightBytes
                : isa<ViewLikeOpInterface>(op);
}

namespace {
class CPULaunch {
public:
  CPULaunch(const Band &loops, SymbolTable &symbols, const Machine &machine)
      : loop(loops.front()), symbols(symbols), b(loop.getLoc(), loop),
        launch(b, loops), work(estimateCycles()),
        mapping(countGrains(), work, machine), mostGrains(boundGrains()) {}

  void replaceLoop() {
    if (mapping.getTasks().is(1) && launch.combiner.hasIdentity()) {
      report("launch runs on the calling thread: it is too small to share");
      loop.replaceAllUsesWith(emitTask(0, loop.getInitArgs()));
    } else {
      report("launch runs on threads, in up to " +
             Twine(TaskMapping::maxTasks) + " tasks");
      ValueList partials = allocatePartials();
      emitLaunch(partials);
      if (!partials.empty())
        loop.replaceAllUsesWith(combinePartials(partials));
    }
    loop.erase();
  }

private:
  void report(const Twine &where) {
    if (wantsRemarks(loop))
      emitTaggedRemark(loop.getLoc(), RemarkTag::Launch) << where;
  }

  Index estimateCycles() const {
    Index cost = launch.estimateCost();
    return product(launch.extents) * cost / Schedule::of(loop).opsPerCycle;
  }

  SmallVector<Index> countGrains() const {
    SmallVector<Index> counts;
    for (auto [extent, grain] : llvm::zip_equal(launch.extents, launch.grains))
      counts.push_back(ceilDiv(extent, grain));
    return counts;
  }

  SmallVector<int64_t> boundGrains() {
    IndexAnalysis analysis;
    SmallVector<int64_t> most;
    for (auto [extent, grain] : llvm::zip_equal(launch.extents, launch.grains))
      most.push_back(llvm::divideCeilSigned(
          std::max<int64_t>(analysis.range(extent.getValue(b)).max, 0), grain));
    return most;
  }

  ValueList emitTask(const Index &task, ValueRange accumulator) const {
    SmallVector<BoxSide> sides;
    for (auto [k, range] : llvm::enumerate(mapping.locate(task))) {
      // The clamp never changes the value, but tells later passes that no index
      // wraps.
      Index begin = clamp(range.begin, 0, mostGrains[k]);
      Index end = clamp(range.end, 0, mostGrains[k]);
      sides.push_back(launch.sideOfGrains(k, begin, end, launch.grains[k]));
    }
    return launch.emitBox(sides, accumulator);
  }

  /// Each task has its own slot, so the order of combining does not depend on
  /// the number of threads.
  ValueList allocatePartials() {
    OpBuilder::InsertionGuard guard(b);
    // Each task of a launch around this one has slots of its own.
    Operation *owner = loop->getParentOp();
    while (!isa<func::FuncOp>(owner) && !isLaunch(owner))
      owner = owner->getParentOp();
    b.setInsertionPointToStart(&owner->getRegion(0).front());
    ValueList partials;
    for (Type type : launch.combiner.getTypes())
      partials.push_back(memref::AllocaOp::create(
          b, MemRefType::get({TaskMapping::maxTasks}, type)));
    return partials;
  }

  func::FuncOp createBody(ValueRange partials) {
    auto host = loop->getParentOfType<func::FuncOp>();
    Type index = b.getIndexType();
    auto body =
        func::FuncOp::create(loop.getLoc(), (host.getName() + "_launch").str(),
                             b.getFunctionType({index, index}, {}));
    body.setPrivate();
    if (!wantsRemarks(loop))
      body->setAttr(variantAttrName, b.getUnitAttr());
    symbols.insert(body, host->getIterator());

    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(body.addEntryBlock());
    const Combiner &combiner = launch.combiner;
    emitFor(b, {b, body.getArgument(0)}, {b, body.getArgument(1)}, 1, {},
            [&](const Index &task, ValueRange) {
              ValueList total = emitTask(task, combiner.emptyAccumulator(b));
              storeEach(b, combiner.valuesOf(total), partials,
                        task.getValue(b));
              return ValueList();
            });
    func::ReturnOp::create(b);
    return body;
  }

  void emitLaunch(ValueRange partials) {
    func::FuncOp body = createBody(partials);
    ValueList captures = captureValues(body, isRecomputed);
    Value tasks = mapping.getTasks().getValue(b);
    multiramp::LaunchOp::create(b, body.getName(), tasks, work.getValue(b),
                                captures);
  }

  ValueList combinePartials(ValueRange partials) {
    auto addPartial = [&](const Index &task, ValueRange total) {
      return launch.combiner.combine(b, total,
                                     loadEach(b, partials, task.getValue(b)));
    };
    return emitFor(b, 0, mapping.getTasks(), 1, loop.getInitArgs(), addPartial)
        .getResults();
  }

  scf::ForOp loop;
  SymbolTable &symbols;
  ImplicitLocOpBuilder b;
  Launch launch;
  Index work;
  TaskMapping mapping;
  /// Along each dimension of the launch, at any shape.
  SmallVector<int64_t> mostGrains;
};
} // namespace

static void planLaunchesIn(Operation *root, SymbolTable &symbols,
                           const Machine &machine) {
  // Whatever lies inside a loop with lanes is part of its register tile.
  auto endsSearch = [](Operation *op) {
    return isLaunch(op) || wantsLanes(op);
  };
  for (Operation *op : findOutermost(root, endsSearch)) {
    auto loop = dyn_cast<scf::ForOp>(op);
    Band loops = loop ? findLaunchAt(loop) : Band();
    if (loops.empty())
      continue;
    CPULaunch launch(loops, symbols, machine);
    // The launches inside it come after its estimate, and before it is copied.
    if (loop.getNumResults() == 0 && llvm::none_of(loops, wantsLanes))
      planLaunchesIn(loops.back(), symbols, machine);
    launch.replaceLoop();
  }
}

void plan::planForCPU(func::FuncOp function, SymbolTable &symbols,
                      const Machine &machine) {
  planLaunchesIn(function, symbols, machine);
}
