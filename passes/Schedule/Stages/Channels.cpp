// Chooses the rows of channels that are flattened. A tile of points and
// channels would be several registers with gaps, where a flat row needs one.

#include "passes/Schedule/Steps.h"

#include "lib/Analysis/Channels.h"
#include "lib/IR/Remarks.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;

/// More channels fill their registers well enough.
static constexpr int64_t maxChannels = 48;

void schedule::chooseFlattening(func::FuncOp function, const Machine &machine) {
  if (machine.isGPU)
    return;
  function.walk<WalkOrder::PreOrder>([](scf::ForOp loop) {
    if (wantsLanes(loop))
      return WalkResult::skip();
    auto isShort = [](scf::ForOp inner) {
      return getConstantIntValue(inner.getUpperBound()).value_or(INT64_MAX) <=
             maxChannels;
    };
    if (llvm::none_of(loop.getOps<scf::ForOp>(), isShort) ||
        !wantsRemarks(loop) || !ChannelLoop::match(loop))
      return WalkResult::advance();
    editSchedule(loop, [](Schedule &schedule) { schedule.flattened = true; });
    return WalkResult::skip();
  });
}
