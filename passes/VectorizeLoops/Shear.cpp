// The tiles of `out[i + j] += ...` overlap at their ends, and the ragged ends
// cost more than the middle. If each row of lanes starts `i` earlier by its own
// `j`, a tile is a parallelogram: its rows meet the same elements, and no other
// tile does.

#include "passes/VectorizeLoops/Plan.h"

#include "lib/Analysis/Buffers.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

/// A shorter loop is mostly its two masked ends.
static constexpr int64_t minTiles = 4;

static std::optional<int64_t>
strideAlong(Plan &plan, const MemoryAccess &access, scf::ForOp loop) {
  FailureOr<Polynomial> stride =
      access.address.linear(plan.subscripts)
          .coefficientOf(plan.subscripts.variableFor(loop.getInductionVar()));
  return succeeded(stride) ? stride->asConstant() : std::nullopt;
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

/// What varies along `loop` alone is done again for each row, so it must be no
/// more than dense loads.
static bool rowsAreCheap(Plan &plan, scf::ForOp loop, DimSet rows,
                         ArrayRef<MemoryAccess> accesses) {
  DimSet dim = plan.vectorLoop(loop)->dim;
  for (const MemoryAccess &access : accesses) {
    DimSet dims = plan.variation.of(
        AccessOperands::of(access.op)->indices.getAsOperandRange());
    std::optional<int64_t> stride = strideAlong(plan, access, loop);
    if (loop->isAncestor(access.op) && (dims & dim) && stride != 1 &&
        stride != -1)
      return false;
  }
  bool isCheap = true;
  walkNest(loop, [&](Operation *op) {
    isCheap &= !isa<LoopLikeOpInterface>(op);
    for (Value result : op->getResults())
      isCheap &= (plan.variation.of(result) & (dim | rows)) != dim ||
                 isa<memref::LoadOp, CastOpInterface>(op) ||
                 plan.addressing.contains(result);
  });
  return isCheap;
}

static Shear chooseShear(Plan &plan, scf::ForOp loop,
                         ArrayRef<MemoryAccess> accesses) {
  const LoopPlan &own = *plan.vectorLoop(loop);
  Value trips = loop.getUpperBound();
  auto suits = [&](LoopPlan *around) {
    return around->rank <= own.rank && around->interior.conditions.empty();
  };
  if (plan.variation.of(trips) != 0 ||
      plan.subscripts.range(trips).max / minTiles < own.lanes ||
      !llvm::all_of(plan.loopsAround(loop), suits))
    return {};
  const MemoryAccess *sum = findFreeAccumulation(plan, loop, accesses);
  int64_t direction = sum ? strideAlong(plan, *sum, loop).value_or(0) : 0;
  if (direction != 1 && direction != -1)
    return {};
  for (auto outer = loop->getParentOfType<scf::ForOp>();
       outer && plan.scope->isAncestor(outer);
       outer = outer->getParentOfType<scf::ForOp>()) {
    const LoopPlan *rows = plan.vectorLoop(outer);
    int64_t stride = rows ? strideAlong(plan, *sum, outer).value_or(0) : 0;
    // So every step over an end has an active lane.
    bool overlaps = stride > -own.edgeLanes && stride < own.edgeLanes;
    if (stride != 0 && overlaps &&
        std::abs(stride) * (rows->lanes - 1) <= own.lanes &&
        rowsAreCheap(plan, loop, rows->dim, accesses)) {
      plan.colliding.insert(sum->op);
      return {rows->dim, stride * direction};
    }
  }
  return {};
}

void vectorize::shearTiles(Plan &plan, ArrayRef<MemoryAccess> accesses) {
  for (auto &[op, loop] : plan.loops)
    if (loop.isVector())
      loop.shear = chooseShear(plan, cast<scf::ForOp>(op), accesses);
}
