#include "passes/Schedule/Launches/WorkItems.h"

#include "lib/IR/Elements.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Walks.h"
#include "passes/Schedule/Launches/LoopOrder.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// Beyond the dense dimension, lanes only pay by reuse, and cost registers.
static constexpr int64_t maxOuterLanes = 4;
static constexpr int64_t maxLanesInItem = 32;

void schedule::lowerRequests(Operation *root, const Machine &machine) {
  root->walk([&](scf::ForOp loop) {
    if (!hasRequest(loop))
      return;
    IndexAnalysis analysis;
    int64_t widest = 0;
    for (const MemoryAccess &access : collectAccesses(analysis, loop))
      if (Stride::of(analysis, access.address, loop.getInductionVar()).moves())
        widest = std::max(widest, elementByteSize(access.getElementType()));
    setRequest(loop,
               std::min(getRequest(loop).front(),
                        machine.lanesInRegister(widest ? 8 * widest : 32)));
  });
}

/// All of a short loop, and otherwise a power of two.
static int64_t chooseGrain(scf::ForOp loop, int64_t most) {
  most = std::min(most, getRequest(loop).front());
  std::optional<int64_t> trips = getConstantIntValue(loop.getUpperBound());
  if (trips && *trips <= most)
    return std::max<int64_t>(*trips, 1);
  return static_cast<int64_t>(llvm::bit_floor(static_cast<uint64_t>(most)));
}

void schedule::scheduleGrid(Nest &nest, const Band &band,
                            const Band &independent, const Schedule &proof) {
  DensityOrder order = orderByDensity(nest, independent);
  bool hasInnerLoops =
      independent.size() < band.size() ||
      llvm::any_of(llvm::make_pointer_range(*scf::ForOp(band.back()).getBody()),
                   containsOp<LoopLikeOpInterface>);
  bool sharesRows = hasInnerLoops || !order.isUnanimous;

  // Without an identity, a work-item takes one point at a time.
  int64_t room = hasCustomCombiner(band.back()) ? 1 : maxLanesInItem;
  for (size_t position : llvm::reverse(llvm::seq(order.loops.size()))) {
    scf::ForOp loop = order.loops[position];
    int64_t most = loop == order.loops.back() ? room
                   : sharesRows               ? std::min(room, maxOuterLanes)
                                              : 1;
    Schedule schedule = Schedule::of(loop);
    schedule.launch = true;
    schedule.order = position;
    schedule.tested = proof.tested;
    schedule.accumulates = proof.accumulates;
    schedule.sharesRows = sharesRows;
    schedule.grain = chooseGrain(loop, most);
    schedule.attachTo(loop);
    if (hasRequest(loop))
      setRequest(loop, schedule.grain);
    room /= schedule.grain;
  }

  // The dependent loops that the launch passes keep their order, inside it.
  int64_t next = std::ssize(independent);
  for (scf::ForOp loop : band) {
    if (loop == independent.back())
      break;
    if (Schedule schedule = Schedule::of(loop); !schedule.launch) {
      schedule.order = next++;
      schedule.attachTo(loop);
    }
  }
}
