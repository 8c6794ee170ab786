#include "codegen/GPU/Checks/Collectives.h"

#include "lib/Analysis/Speculation.h"
#include "lib/IR/Forwarding.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/ControlFlow.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;

bool multiramp::isCollective(Operation *op) {
  return isa<gpu::BarrierOp, SubgroupBarrierOp, gpu::ShuffleOp, ContractOp,
             LoadFragmentsOp>(op);
}

int64_t multiramp::countCollectiveLanes(Operation *op) {
  // Vulkan's limit, which no other target exceeds.
  constexpr int64_t widestSubgroup = 128;
  int64_t lanes = 0;
  op->walk([&](Operation *nested) {
    auto shuffle = dyn_cast<gpu::ShuffleOp>(nested);
    std::optional<int64_t> width =
        shuffle ? getConstantIntValue(shuffle.getWidth()) : std::nullopt;
    if (isCollective(nested))
      lanes = std::max(lanes, width.value_or(widestSubgroup));
  });
  return std::min(lanes, widestSubgroup);
}

/// A check may be all that keeps such a loop from running forever.
static bool mayNotEnd(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  return loop ? !loop.getConstantStep() : isa<scf::WhileOp>(op);
}

/// Whether a dead work-item skips `op`, or some of its iterations.
static bool mayBeSkipped(Operation *op) {
  if (op->getNumRegions() == 0)
    return isCollective(op) || !isSafeToSpeculate(op);
  return mayNotEnd(op) || !contains(op, isCollective);
}

Collectives::Collectives(gpu::GPUFuncOp kernel) : kernel(kernel) {
  // The values that a dead work-item does not compute.
  llvm::SetVector<Value> lost;
  kernel.walk([&](Operation *op) {
    if (mayNotEnd(op))
      divergent.insert(op);
    if (mayBeSkipped(op))
      lost.insert_range(op->getResults());
  });
  // Visiting adds values, so no iterator would stay valid.
  for (size_t next = 0; next < lost.size(); ++next)
    for (OpOperand &use : lost[next].getUses()) {
      SmallVector<Value, 2> receivers = forwardedTo(use);
      lost.insert_range(receivers);
      if (!receivers.empty())
        continue;
      Operation *user = use.getOwner();
      if (isa<scf::ConditionOp>(user))
        user = user->getParentOp();
      lost.insert_range(user->getResults());
      if (user->getNumRegions() != 0)
        divergent.insert(user);
      if (isa<scf::ForOp, scf::WhileOp>(user))
        loopsOnData.insert(user);
    }
}

static Value int32(ImplicitLocOpBuilder &b, int64_t value) {
  return arith::ConstantIntOp::create(b, value, 32);
}

Value Collectives::agreeInGroup(ImplicitLocOpBuilder &b, Value alive) {
  if (!deathFlag) {
    auto local = gpu::AddressSpaceAttr::get(b.getContext(),
                                            gpu::AddressSpace::Workgroup);
    deathFlag = kernel.addWorkgroupAttribution(
        MemRefType::get({}, b.getI32Type(), MemRefLayoutAttrInterface(), local),
        kernel.getLoc());
  }
  Value isDead =
      arith::XOrIOp::create(b, alive, arith::ConstantIntOp::create(b, 1, 1));
  emitIf(b, isDead, [&] { storeEach(b, int32(b, 1), deathFlag, {}); });
  gpu::BarrierOp::create(b);
  Value flag = loadEach(b, deathFlag, {}).front();
  // All must have read the flag before the next agreement may set it.
  gpu::BarrierOp::create(b);
  return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, flag, int32(b, 0));
}

Value Collectives::agreeInSubgroup(ImplicitLocOpBuilder &b, Value alive,
                                   int64_t lanes) {
  Value items = arith::IndexCastOp::create(
      b, b.getI32Type(), SubgroupItemsOp::create(b, b.getIndexType()));
  Value width = arith::MinUIOp::create(b, items, int32(b, lanes));
  Value all = arith::ExtUIOp::create(b, b.getI32Type(), alive);
  for (int64_t distance = 1; distance < lanes; distance *= 2) {
    auto other = gpu::ShuffleOp::create(b, all, int32(b, distance), width,
                                        gpu::ShuffleMode::DOWN);
    Value both = arith::AndIOp::create(b, all, other.getShuffleResult());
    all = arith::SelectOp::create(b, other.getValid(), both, all);
  }
  auto first =
      gpu::ShuffleOp::create(b, all, int32(b, 0), width, gpu::ShuffleMode::IDX);
  Value agreed =
      arith::TruncIOp::create(b, b.getI1Type(), first.getShuffleResult());
  return arith::AndIOp::create(b, alive, agreed);
}

void Collectives::finish() {
  if (!deathFlag)
    return;
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &kernel.front());
  storeEach(b, int32(b, 0), deathFlag, {});
  gpu::BarrierOp::create(b);
}
