// Which stages run tile by tile, so that what one passes to the next is still
// in cache, and which stencils do the same through their steps.

#include "passes/Schedule/Steps.h"

#include "lib/Analysis/Blocking.h"
#include "lib/Analysis/Describe.h"
#include "lib/Analysis/Stencil.h"
#include "lib/Analysis/TileGroup.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Remarks.h"
#include "lib/IR/Schedule.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

static constexpr size_t maxStages = 24;
/// A tile has at least `tileForHalo` times the iterations that it repeats.
static constexpr int64_t maxHalo = 16, tileForHalo = 8;
/// Rows in a tile are a multiple of this, and of the second where a register
/// tile of several rows reuses an operand.
static constexpr int64_t rowMultiple = 4, reusingRowMultiple = 48;
/// A trailing loop of at most so many iterations, such as one over colours, is
/// not cut.
static constexpr int64_t maxShortTrips = 16;

/// Whether an inner loop of `stage` reads the same elements at every iteration
/// of its `k`-th loop, as a product does.
static bool reusesAlong(const Stage &stage, size_t k) {
  if (k + 1 >= stage.band.size())
    return false;
  return llvm::any_of(stage.accesses, [&](const MemoryAccess &access) {
    auto loop = access.op->getParentOfType<scf::ForOp>();
    return !access.writes && !dependsOnCounter(access, stage.band[k]) &&
           loop != stage.band[k + 1] && dependsOnCounter(access, loop) &&
           dependsOnCounter(access, stage.band[k + 1]);
  });
}

static std::optional<int64_t> countStaticBytes(Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  if (!type.hasStaticShape())
    return std::nullopt;
  return std::min<int64_t>(type.getNumElements(), INT32_MAX) *
         elementByteSize(type);
}

/// The bytes of all that `stages` touch, if the types say.
static std::optional<int64_t> countStaticBytes(ArrayRef<Stage> stages) {
  DenseSet<Value> seen;
  int64_t bytes = 0;
  for (const Stage &stage : stages)
    for (const MemoryAccess &access : stage.accesses) {
      std::optional<int64_t> own = countStaticBytes(access.address.buffer);
      if (!own)
        return std::nullopt;
      if (seen.insert(access.address.buffer).second)
        bytes += *own;
    }
  return bytes;
}

static bool fitsInCache(ArrayRef<Stage> stages, const Machine &machine) {
  return countStaticBytes(stages).value_or(INT64_MAX) <= machine.l1Bytes;
}

/// Whether `stage` is a product with a large operand and a modest result. Tiles
/// would fetch that operand again and again, to save little.
static bool staysWhole(const Stage &stage, const Machine &machine) {
  auto isLargeOperand = [&](const MemoryAccess &access) {
    return !access.writes && !dependsOnCounter(access, stage.band.front()) &&
           dependsOnCounter(access, access.op->getParentOfType<scf::ForOp>()) &&
           countStaticBytes(access.address.buffer).value_or(0) >
               machine.l1Bytes;
  };
  return llvm::any_of(stage.accesses, isLargeOperand) &&
         llvm::all_of(stage.accesses, [&](const MemoryAccess &access) {
           return !access.writes ||
                  countStaticBytes(access.address.buffer).value_or(INT64_MAX) <=
                      std::max(machine.l3Bytes / 4, machine.l2Bytes);
         });
}

/// The subscripts of `access` that move with the outermost loop of `stage`.
static SmallVector<bool> findRowSubscripts(const Stage &stage,
                                           const MemoryAccess &access,
                                           IndexAnalysis &analysis) {
  Symbol row = analysis.variableFor(stage.getRoot().getInductionVar());
  return llvm::map_to_vector(
      access.address.subscripts, [&](const Polynomial &subscript) {
        return subscript.mentions(
            [&](const Symbol &variable) { return variable == row; });
      });
}

/// Whether a tile of `stage` leaves in cache what a tile of a later one needs.
/// A matrix that one reads by rows and the other by columns does not count.
static bool isConnected(const Stage &stage, ArrayRef<Stage> later,
                        IndexAnalysis &analysis) {
  for (const MemoryAccess &access : stage.accesses) {
    SmallVector<bool> rows = findRowSubscripts(stage, access, analysis);
    for (const Stage &other : later)
      for (const MemoryAccess &next : other.accesses)
        if (next.address.buffer == access.address.buffer &&
            (access.writes || next.writes ||
             (llvm::is_contained(rows, true) &&
              rows == findRowSubscripts(other, next, analysis))))
          return true;
  }
  return false;
}

/// How many of the group's loops are worth cutting.
static size_t countUsefulLoops(const TileGroup &group, ArrayRef<Stage> stages,
                               IndexAnalysis &analysis) {
  size_t count = 0;
  while (count < group.loops.size() &&
         group.loops[count].getHalo() <= maxHalo) {
    ++count;
    // The loops inside stay whole, for the register tile and its packs.
    if (llvm::any_of(stages, [&](const Stage &stage) {
          return reusesAlong(stage, count - 1);
        }))
      break;
  }
  while (
      count > 1 &&
      analysis.range(scf::ForOp(stages.back().band[count - 1]).getUpperBound())
              .max <= maxShortTrips)
    --count;
  return count;
}

static void scheduleTiles(const TileGroup &group, ArrayRef<Stage> stages,
                          size_t depth, const Machine &machine) {
  const Band &band = stages.back().band;
  auto halo =
      llvm::find_if(ArrayRef(group.loops).take_front(depth),
                    [](const auto &loop) { return loop.getHalo() > 0; });
  size_t fitted = std::min<size_t>(halo - group.loops.begin(), depth - 1);
  bool reuses = llvm::any_of(
      stages, [&](const Stage &stage) { return reusesAlong(stage, fitted); });
  bool isDense = llvm::all_of(stages, [&](const Stage &stage) {
    return !stage.hasLoopsInside(fitted + 1);
  });
  int64_t repeated = group.loops[fitted].getHalo();

  for (size_t k = 0; k < std::min(depth, fitted + 2); ++k) {
    editSchedule(band[k], [&](Schedule &schedule) {
      if (k < fitted) {
        schedule.block = 1;
      } else if (k > fitted) {
        // Long enough for the prefetchers, and short enough for a few rows of
        // each temporary to stay in the first cache.
        schedule.block = std::max<int64_t>(machine.l1Bytes / 96 / 64 * 64, 4);
      } else if (reuses) {
        schedule.block = std::min(reusingRowMultiple,
                                  std::max<int64_t>(machine.l1Bytes / 128, 1));
        schedule.blockBytes = schedule.leastBytes = machine.l2Bytes / 2;
      } else {
        int64_t lanes = machine.lanesInRegister(8);
        schedule.block = std::min(
            isDense ? lanes : std::max(rowMultiple, repeated * tileForHalo),
            std::max<int64_t>(machine.l1Bytes / 128, 1));
        schedule.blockBytes = repeated > 0 && !isDense ? machine.l2Bytes / 4
                                                       : machine.l1Bytes / 2;
      }
    });
  }
  editSchedule(band.front(), [&](Schedule &schedule) {
    schedule.stages = std::ssize(stages);
  });
}

/// Says why the first of `stages` stays apart from the others, if they read
/// what it writes.
static void explainApart(ArrayRef<Stage> stages, StringRef why) {
  const Stage &first = stages.front();
  auto isConsumer = [&](const Stage &later) {
    return llvm::any_of(later.accesses, [&](const MemoryAccess &access) {
      return !access.writes && first.writes(access.address.buffer);
    });
  };
  ArrayRef<Stage> others = stages.drop_front();
  if (const Stage *consumer = llvm::find_if(others, isConsumer);
      consumer != others.end() && wantsRemarks(first.getRoot()))
    emitTaggedRemark(first.getRoot().getLoc(), RemarkTag::Schedule)
        << "stays apart from " << describe("nest", consumer->getRoot().getLoc())
        << ": " << why;
}

static StringRef findObstacle(ArrayRef<Stage> stages, const TileGroup &group) {
  if (!shareOnlyBySubscripts(stages))
    return "their arrays may overlap";
  return group.loops.empty()
             ? "their outer loops do not pass through the data in step"
             : "a tile would repeat too much of it";
}

/// Takes as many stages as it can from the end of `run`, and gives their
/// number.
static size_t fuseLastStages(ArrayRef<Stage> run, const Machine &machine,
                             IndexAnalysis &analysis) {
  size_t count = 1, depth = 0;
  TileGroup best;
  for (size_t wider = 2; wider <= std::min(run.size(), maxStages); ++wider) {
    ArrayRef<Stage> stages = run.take_back(wider);
    TileGroup group = TileGroup::analyze(stages, analysis);
    size_t useful = countUsefulLoops(group, stages, analysis);
    if (useful > 0 && (staysWhole(stages.front(), machine) ||
                       staysWhole(stages.back(), machine))) {
      explainApart(stages, "each tile would fetch a product's operand again");
      break;
    }
    if (useful == 0) {
      explainApart(stages, findObstacle(stages, group));
      break;
    }
    // A stage that feeds none of these yet may share a producer with them.
    if (isConnected(stages.front(), stages.drop_front(), analysis))
      std::tie(count, depth, best) =
          std::tuple(wider, useful, std::move(group));
  }
  if (count > 1 && !fitsInCache(run.take_back(count), machine))
    scheduleTiles(best, run.take_back(count), depth, machine);
  else if (count > 1)
    explainApart(run.take_back(count), "all their data fit in the first cache");

  return count;
}

static bool chooseWavefront(scf::ForOp loop, const Machine &machine,
                            IndexAnalysis &analysis) {
  if (isParallel(loop) || wantsLanes(loop) ||
      analysis.range(loop.getUpperBound()).max < 2)
    return false;
  std::optional<Stencil> stencil = Stencil::match(loop, analysis);
  // Each step must come back to the elements of the one before.
  auto movesWithSteps = [&](const Stage &sweep) {
    return llvm::any_of(sweep.accesses, [&](const MemoryAccess &access) {
      return access.writes && dependsOnCounter(access, loop);
    });
  };
  if (!stencil || stencil->radius == 0 || stencil->radius > maxHalo ||
      llvm::any_of(stencil->sweeps, movesWithSteps) ||
      countStaticBytes(stencil->sweeps).value_or(INT64_MAX) <= machine.l2Bytes)
    return false;
  editSchedule(loop, [&](Schedule &schedule) {
    schedule.wavefrontBytes = machine.l2Bytes * 3 / 4;
    schedule.blockBytes = std::max(machine.l3Bytes / 4, machine.l2Bytes);
  });
  return true;
}

static void chooseIn(Block &block, const Machine &machine,
                     IndexAnalysis &analysis) {
  DenseSet<Operation *> taken;
  for (scf::ForOp loop : block.getOps<scf::ForOp>())
    if (chooseWavefront(loop, machine, analysis))
      taken.insert(loop);
  for (const Stages &all : findStageRuns(block, analysis)) {
    for (ArrayRef<Stage> run = all; !run.empty();) {
      auto last = llvm::find_if(llvm::reverse(run), [&](const Stage &stage) {
        return taken.contains(stage.getRoot());
      });
      ArrayRef<Stage> free = run.take_back(last - run.rbegin());
      size_t count = free.empty() ? 1 : fuseLastStages(free, machine, analysis);
      if (count > 1)
        for (const Stage &stage : run.take_back(count))
          taken.insert(stage.getRoot());
      run = run.drop_back(count);
    }
  }
  // Inside a loop with lanes or threads, the stages are of one row already.
  for (Operation &op : block)
    if (!taken.contains(&op) && !wantsLanes(&op) && !isParallel(&op))
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          chooseIn(inner, machine, analysis);
}

void schedule::chooseTiles(func::FuncOp function, const Machine &machine) {
  IndexAnalysis analysis;
  if (!function.isExternal() && machine.l1Bytes > 0 && machine.l2Bytes > 0)
    chooseIn(function.front(), machine, analysis);
}
