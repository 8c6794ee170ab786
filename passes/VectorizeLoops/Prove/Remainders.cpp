// A masked tile pays for all of its lanes. Where the machine has to emulate the
// mask, or gathers lane by lane, that costs more than the few iterations would
// as scalar code. Every form is correct for any plan.

#include "passes/VectorizeLoops/Prove/Plan.h"

#include "lib/Analysis/Cost.h"
#include "lib/Analysis/Stride.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

/// A body with more work than this for each access makes up for its masks, and
/// copies of it would be slow to compile.
static constexpr int64_t maxOpsPerAccess = 4, maxOps = 32;

static RemainderForm chooseForm(Plan &plan, scf::ForOp loop,
                                ArrayRef<MemoryAccess> accesses) {
  int64_t ops = 0, moving = 0;
  bool hasLoop = false, gathers = false, hasSlowMasks = false;
  walkNest(loop, [&](Operation *op) {
    hasLoop |= isa<LoopLikeOpInterface>(op);
    if (op->getNumResults() == 1 && !isa<memref::LoadOp>(op) &&
        !plan.addressing.contains(op->getResult(0)))
      ops += estimateExpansion(op);
  });
  int64_t maskedBits = plan.machine->maskedBits;
  for (const MemoryAccess &access : accesses) {
    if (!loop->isAncestor(access.op))
      continue;
    Stride stride =
        Stride::of(plan.subscripts, access.address, loop.getInductionVar());
    if (stride.asConstant() == 0)
      continue;
    ++moving;
    gathers |= !stride.isRegular;
    hasSlowMasks |=
        maskedBits == 0 || bitsOf(access.getElementType()) < maskedBits;
    // A vector load waits for a scalar store that it covers to reach the cache.
    hasSlowMasks |= !access.writes &&
                    llvm::any_of(accesses, [&](const MemoryAccess &other) {
                      return other.writes &&
                             other.address.buffer == access.address.buffer &&
                             !loop->isAncestor(other.op);
                    });
  }
  if (hasLoop || ops > std::min(maxOps, maxOpsPerAccess * moving))
    return RemainderForm::Masked;
  if (gathers)
    return RemainderForm::Scalar;
  return hasSlowMasks ? RemainderForm::Halving : RemainderForm::Masked;
}

void vectorize::chooseRemainderForms(Plan &plan,
                                     ArrayRef<MemoryAccess> accesses) {
  // The work-items of a GPU stay in step under a mask.
  if (plan.machine->isGPU)
    return;
  for (auto &[op, loop] : plan.loops)
    if (loop.isVector() && !loop.isWhole && loop.remainderLanes > 1)
      loop.remainderForm = chooseForm(plan, cast<scf::ForOp>(op), accesses);
}
