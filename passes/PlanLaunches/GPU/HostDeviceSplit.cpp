#include "passes/PlanLaunches/GPU/HostDeviceSplit.h"

#include "lib/Analysis/Allocations.h"
#include "lib/IR/Forwarding.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/Common/Launch.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

static bool containsLaunch(Operation *op) {
  return contains(op, [](Operation *nested) {
    return isLaunch(nested) || isa<gpu::LaunchFuncOp>(nested);
  });
}

SmallVector<Flow> plan::flowsOf(Operation *op) {
  SmallVector<Operation *, 3> senders = {op};
  for (Region &region : op->getRegions())
    if (!region.empty())
      senders.push_back(region.front().getTerminator());
  llvm::MapVector<Value, Flow> flows;
  for (Operation *sender : senders)
    for (OpOperand &use : sender->getOpOperands())
      if (SmallVector<Value, 2> receivers = forwardedTo(use);
          !receivers.empty()) {
        Flow &flow = flows[receivers.front()];
        flow.sources.push_back(&use);
        flow.receivers = receivers;
      }
  return llvm::to_vector(llvm::make_second_range(flows));
}

static bool isControlFlow(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp>(op);
}

/// What a host program computes: `arith` on scalars, checks and the layout of
/// buffers, in any control flow. It has no `math`, whose results must be those
/// of the device.
static bool hostCanCompute(Operation *root) {
  auto visit = [&](Operation *op) {
    if (op != root && isa<memref::DimOp, memref::ExtractStridedMetadataOp,
                          memref::ExtractAlignedPointerAsIndexOp>(op))
      return WalkResult::advance();
    bool isKnown =
        isControlFlow(op) ||
        isa<scf::YieldOp, scf::ConditionOp, ub::PoisonOp, CheckOp>(op) ||
        (isa<arith::ArithDialect>(op->getDialect()) &&
         op->getNumResults() == 1 && !op->hasAttr("roundingmode"));
    auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
    return isKnown && !wantsLanes(op) &&
                   llvm::all_of(op->getOperandTypes(), isScalar) &&
                   llvm::all_of(op->getResultTypes(), isScalar)
               ? WalkResult::advance()
               : WalkResult::interrupt();
  };
  return !root->walk(visit).wasInterrupted();
}

/// A kernel cannot free a buffer of the host.
static bool freesOuterBuffer(Operation *op) {
  auto visit = [&](memref::DeallocOp dealloc) {
    Operation *source = dealloc.getMemref().getDefiningOp();
    return source && op->isAncestor(source) ? WalkResult::advance()
                                            : WalkResult::interrupt();
  };
  return op->walk(visit).wasInterrupted();
}

/// The role that `op` has if its operands are on the host.
static Role initialRole(Operation *op) {
  if (op->hasTrait<OpTrait::IsTerminator>())
    return Role::Terminator;
  if (isLaunch(op))
    return Role::Launch;
  bool givesBuffer =
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>);
  if (isControlFlow(op) &&
      (givesBuffer || containsLaunch(op) || !allocatesOnlyPrivately(op) ||
       freesOuterBuffer(op)))
    return Role::Control;
  if (isa<gpu::LaunchFuncOp, memref::DeallocOp>(op))
    return Role::HostEffect;
  if (givesBuffer || hostCanCompute(op) ||
      op->hasTrait<OpTrait::ConstantLike>() ||
      isa<memref::DimOp, memref::ExtractAlignedPointerAsIndexOp>(op))
    return Role::HostValue;
  return op->getNumRegions() == 0 && isMemoryEffectFree(op)
             ? Role::DeviceValue
             : Role::DeviceEffect;
}

HostDeviceSplit::HostDeviceSplit(func::FuncOp function) {
  classify(function.front());
  markNeededOnHost();
  while (spreadOnDevice()) {
  }
}

void HostDeviceSplit::classify(Block &block) {
  for (Operation &op : block) {
    ops.push_back(&op);
    roles[&op] = initialRole(&op);
    if (roles[&op] != Role::Control)
      continue;
    llvm::append_range(flows, flowsOf(&op));
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        classify(nested);
  }
}

/// The values without which the host cannot run `op`.
static SmallVector<Value> decidersOf(Operation *op, Role role) {
  if (role == Role::Launch) {
    SmallVector<Value> deciders;
    for (scf::ForOp loop : findLaunchAt(cast<scf::ForOp>(op)))
      deciders.push_back(loop.getUpperBound());
    op->walk([&](Operation *nested) {
      if (isAllocation(nested))
        llvm::append_range(deciders, nested->getOperands());
    });
    return deciders;
  }
  if (role == Role::Control && isa<scf::ForOp>(op))
    return op->getOperands().take_front(3);
  if (isa<scf::ConditionOp>(op) ||
      (role == Role::Control && !isa<scf::WhileOp>(op)))
    return {op->getOperand(0)};
  if (role == Role::HostEffect ||
      (role == Role::HostValue && !hostCanCompute(op)))
    return op->getOperands();
  return {};
}

void HostDeviceSplit::markNeededOnHost() {
  DenseMap<Value, const Flow *> incoming;
  for (const Flow &flow : flows)
    for (Value receiver : flow.receivers)
      incoming[receiver] = &flow;

  SmallVector<Value> pending;
  for (Operation *op : ops)
    llvm::append_range(pending, decidersOf(op, roleOf(op)));
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (!neededOnHost.insert(value).second)
      continue;
    if (const Flow *flow = incoming.lookup(value))
      for (OpOperand *source : flow->sources)
        pending.push_back(source->get());
    Operation *op = value.getDefiningOp();
    if (!op)
      continue;
    // The host reads the element itself, without a dispatch.
    if (isa<memref::LoadOp>(op))
      roles[op] = Role::HostEffect;
    if (roleOf(op) == Role::HostValue || roleOf(op) == Role::HostEffect)
      llvm::append_range(pending, inputsOf(op));
  }
}

bool HostDeviceSplit::spreadOnDevice() {
  size_t before = onDevice.size();
  auto isOnDevice = [&](Value value) { return onDevice.contains(value); };
  auto leaveOnDevice = [&](ValueRange values) {
    for (Value value : values)
      if (!neededOnHost.contains(value))
        onDevice.insert(value);
  };
  for (Operation *op : ops) {
    Role &role = roles[op];
    if (role == Role::HostValue && llvm::any_of(inputsOf(op), isOnDevice))
      role = op->getNumRegions() || isa<CheckOp>(op) ? Role::DeviceEffect
                                                     : Role::DeviceValue;
    if (role == Role::Launch || role == Role::DeviceValue ||
        role == Role::DeviceEffect)
      leaveOnDevice(op->getResults());
  }
  for (const Flow &flow : flows)
    if (llvm::any_of(flow.sources,
                     [&](OpOperand *use) { return isOnDevice(use->get()); }))
      leaveOnDevice(flow.receivers);
  return onDevice.size() != before;
}
