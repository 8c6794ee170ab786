// Chooses the loops whose borders are peeled: those along which a clamped
// access is dense. A register tile that met a border would have to gather.

#include "passes/Schedule/Steps.h"

#include "lib/Analysis/Borders.h"
#include "lib/Analysis/MemoryAccess.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Remarks.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// With more elements at each point, the lanes go along those.
static constexpr int64_t maxChannels = 8;
static constexpr int64_t leastTrips = 32;
/// A tile that the user has asked for meets the borders itself, unless it has
/// more loads than this: each would be a gather there.
static constexpr size_t maxGathers = 16;

/// The subscripts of `op` along which it is dense, but for a few channels.
static SmallVector<Value> denseSubscriptsOf(Operation *op) {
  std::optional<AccessOperands> access = AccessOperands::of(op);
  if (!access)
    return {};
  SmallVector<Value> subscripts = access->indices.getAsOperandRange();
  if (subscripts.size() < 2)
    return subscripts;
  int64_t channels =
      cast<MemRefType>(access->memref->get().getType()).getShape().back();
  return SmallVector<Value>(
      ArrayRef(subscripts)
          .take_back(ShapedType::isStatic(channels) && channels <= maxChannels
                         ? 2
                         : 1));
}

bool schedule::gainsFromPeeling(scf::ForOp loop) {
  SmallVector<Value> dense;
  loop.walk(
      [&](Operation *op) { llvm::append_range(dense, denseSubscriptsOf(op)); });
  DenseSet<Value> behind = arithmeticBehind(dense, loop);
  if (!behind.contains(loop.getInductionVar()) ||
      llvm::none_of(behind, [](Value value) {
        return isa_and_present<arith::MinSIOp, arith::MaxSIOp>(
            value.getDefiningOp());
      }))
    return false;
  IndexAnalysis analysis(IndexAnalysis::Overflow::Wraps);
  return isInNormalForm(loop) &&
         analysis.range(loop.getUpperBound()).max >= leastTrips &&
         llvm::any_of(
             Borders::of(analysis, loop, loop).clamps,
             [&](const auto &clamp) { return behind.contains(clamp.first); });
}

void schedule::chooseBorders(func::FuncOp function, const Machine &machine) {
  if (machine.isGPU)
    return;
  function.walk<WalkOrder::PreOrder>([](scf::ForOp loop) {
    if (loop->hasAttr(variantAttrName) ||
        (wantsLanes(loop) &&
         collectInNest<memref::LoadOp>(loop).size() <= maxGathers))
      return WalkResult::skip();
    // A loop with a result is a window, or a reduction that would need three
    // parts.
    if (loop.getNumResults() != 0 || !wantsRemarks(loop) ||
        !gainsFromPeeling(loop))
      return WalkResult::advance();
    editSchedule(loop, [](Schedule &schedule) { schedule.peeled = true; });
    return WalkResult::skip();
  });
}
