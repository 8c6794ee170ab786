// The conditions under which sheared tiles are correct.
// passes/Schedule/Lanes/Shear.cpp says what they are for.

#include "passes/VectorizeLoops/Prove/Plan.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/Stride.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

static int64_t constantStride(Plan &plan, const MemoryAccess &access,
                              scf::ForOp loop) {
  return Stride::of(plan.subscripts, access.address, loop.getInductionVar())
      .asConstant()
      .value_or(0);
}

/// The only write of `loop`, if that lets its iterations run in any order.
static const MemoryAccess *findFreeAccumulation(Plan &plan, scf::ForOp loop,
                                                ArrayRef<MemoryAccess> all) {
  auto inside = llvm::make_filter_range(all, [&](const MemoryAccess &access) {
    return loop->isAncestor(access.op);
  });
  auto sum = llvm::find_if(inside, std::mem_fn(&MemoryAccess::writes));
  if (sum == inside.end() || !sum->commutesAs || loop.getNumResults() != 0)
    return nullptr;
  Value buffer = sum->address.buffer;
  auto isApart = [&](const MemoryAccess &other) {
    return other.op == sum->op ||
           (!other.writes &&
            (!mayOverlap(other.address.buffer, buffer) ||
             plan.test.holdsApart(other.address.buffer, buffer)));
  };
  return llvm::all_of(inside, isApart) ? &*sum : nullptr;
}

static Shear findShear(Plan &plan, scf::ForOp loop,
                       ArrayRef<MemoryAccess> accesses) {
  const LoopPlan &own = *plan.vectorLoop(loop);
  Value trips = loop.getUpperBound();
  auto suits = [&](LoopPlan *around) {
    return around->rank <= own.rank && around->interior.conditions.empty();
  };
  if (plan.variation.of(trips) != 0 ||
      llvm::any_of(llvm::make_pointer_range(*loop.getBody()),
                   containsOp<LoopLikeOpInterface>) ||
      !llvm::all_of(plan.loopsAround(loop), suits))
    return {};
  const MemoryAccess *sum = findFreeAccumulation(plan, loop, accesses);
  int64_t direction = sum ? constantStride(plan, *sum, loop) : 0;
  if (direction != 1 && direction != -1)
    return {};
  for (auto outer = loop->getParentOfType<scf::ForOp>();
       outer && plan.scope->isAncestor(outer);
       outer = outer->getParentOfType<scf::ForOp>()) {
    const LoopPlan *rows = plan.vectorLoop(outer);
    int64_t stride = rows ? constantStride(plan, *sum, outer) : 0;
    // Each masked iteration at the two ends then has an active lane.
    bool overlaps = stride > -own.remainderLanes && stride < own.remainderLanes;
    if (stride != 0 && overlaps &&
        std::abs(stride) * (rows->lanes - 1) <= own.lanes) {
      plan.colliding.insert(sum->op);
      return {rows->dim, stride * direction};
    }
  }
  return {};
}

void vectorize::shearTiles(Plan &plan, ArrayRef<MemoryAccess> accesses) {
  for (auto &[op, loop] : plan.loops)
    if (loop.isVector() && loop.schedule.sheared)
      loop.shear = findShear(plan, cast<scf::ForOp>(op), accesses);
}
