#include "lib/Analysis/TileGroup.h"

using namespace mlir;
using namespace multiramp;

static constexpr int64_t maxScale = 64;

namespace {
/// A buffer that the group writes.
struct WrittenBuffer {
  /// The first store to it, and the stage of that.
  const MemoryAccess *store;
  size_t writer;
  /// It is a temporary that one stage writes and only later ones read, so a
  /// tile can compute any part of it afresh.
  bool isRecomputable = false;
};
using WrittenBuffers = llvm::MapVector<Value, WrittenBuffer>;
} // namespace

int64_t TileGroup::SharedLoop::getHalo() const {
  int64_t halo = 0;
  for (const Window &window : windows)
    halo = std::max(
        halo, (window.offsets.max - window.offsets.min + 1) / window.scale - 1);
  return halo;
}

/// A buffer from an outer block may hold values from an earlier iteration.
static bool isTemporary(Value buffer, ArrayRef<Stage> stages) {
  Operation *allocation = findPlainAllocation(buffer);
  return allocation &&
         allocation->getBlock() == stages.front().getRoot()->getBlock() &&
         llvm::all_of(buffer.getUsers(), [&](Operation *user) {
           return isa<memref::DeallocOp>(user) ||
                  llvm::any_of(stages, [&](const Stage &stage) {
                    return stage.getRoot()->isAncestor(user);
                  });
         });
}

static bool flowsForward(Value buffer, size_t writer, ArrayRef<Stage> stages) {
  for (auto [position, stage] : llvm::enumerate(stages))
    for (const MemoryAccess &access : stage.accesses)
      if (access.address.buffer == buffer &&
          (access.writes ? position != writer : position <= writer))
        return false;
  return true;
}

static std::optional<TileGroup::SharedLoop>
shareLoop(size_t k, const TileGroup &group, ArrayRef<Stage> stages,
          const WrittenBuffers &written, IndexAnalysis &analysis) {
  TileGroup::SharedLoop shared;
  DenseMap<Value, int64_t> shifts;
  for (const auto &[buffer, use] : written) {
    scf::ForOp loop = stages[use.writer].band[k];
    std::optional<unsigned> dim =
        findShiftedDimension(analysis, *use.store, loop);
    if (!dim)
      return std::nullopt;
    shared.dimensions[buffer] = *dim;
    shifts[buffer] = use.store->address.subscripts[*dim].constantTerm();
    if (group.temporaries.contains(buffer) && shifts[buffer] != 0)
      return std::nullopt;
  }

  // What a stage must run follows from the stages after it.
  constexpr Window own = {1, {0, 0}};
  SmallVector<std::optional<Window>> needed(stages.size());
  shared.windows.assign(stages.size(), own);
  for (size_t position : llvm::reverse(llvm::seq(stages.size()))) {
    Window runs = shared.windows[position] = needed[position].value_or(own);
    if (runs.scale > maxScale ||
        (group.isPinned[position] &&
         (runs.scale != 1 || runs.offsets != own.offsets)))
      return std::nullopt;
    for (const MemoryAccess &access : stages[position].accesses) {
      const auto *found = written.find(access.address.buffer);
      if (found == written.end())
        continue;
      const auto &[buffer, use] = *found;
      std::optional<Window> reads = Window::of(
          analysis, access.address.subscripts[shared.dimensions[buffer]],
          stages[position].band[k]);
      if (!reads)
        return std::nullopt;
      if (access.writes || !use.isRecomputable) {
        if (!reads->isShift() || reads->offsets.min != shifts[buffer])
          return std::nullopt;
        continue;
      }
      Window wanted = {reads->scale * runs.scale,
                       runs.offsets * Interval::exactly(reads->scale) +
                           reads->offsets};
      std::optional<Window> &all = needed[use.writer];
      if (all && all->scale != wanted.scale)
        return std::nullopt;
      all = Window{wanted.scale,
                   all ? all->offsets.hull(wanted.offsets) : wanted.offsets};
    }
  }
  return shared;
}

TileGroup TileGroup::analyze(ArrayRef<Stage> stages, IndexAnalysis &analysis) {
  TileGroup group;
  if (!shareOnlyBySubscripts(stages))
    return group;

  WrittenBuffers written;
  size_t depth = SIZE_MAX;
  for (auto [position, stage] : llvm::enumerate(stages)) {
    depth = std::min(depth, stage.band.size());
    for (const MemoryAccess &access : stage.accesses)
      if (access.writes)
        written.insert({access.address.buffer, {&access, position}});
  }
  group.isPinned.resize(stages.size());
  for (auto &[buffer, use] : written) {
    if (isTemporary(buffer, stages)) {
      group.temporaries[buffer] = use.writer;
      use.isRecomputable = flowsForward(buffer, use.writer, stages);
    }
    for (auto [stage, isPinned] : llvm::zip_equal(stages, group.isPinned))
      isPinned |= !use.isRecomputable && stage.touches(buffer);
  }

  while (group.loops.size() < depth) {
    std::optional<SharedLoop> next =
        shareLoop(group.loops.size(), group, stages, written, analysis);
    if (!next)
      break;
    group.loops.push_back(std::move(*next));
  }
  return group;
}
