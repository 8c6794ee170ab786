#include "passes/PlanLaunches/Placement.h"

#include "lib/IR/Requests.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/Launch.h"
#include "passes/PlanLaunches/Scratch.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

SmallVector<Value> plan::inputsOf(Operation *op) {
  llvm::SetVector<Value> inputs(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return SmallVector<Value>(inputs.getArrayRef());
}

bool plan::containsLaunch(Operation *op) {
  return containsOp<scf::ParallelOp, gpu::LaunchFuncOp, CheckOp>(op);
}

SmallVector<Flow> plan::flowsOf(Operation *op) {
  auto yielded = [](Region &region, unsigned k) {
    return &region.front().getTerminator()->getOpOperand(k);
  };
  SmallVector<Flow> flows;
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    for (auto [k, init] : llvm::enumerate(loop.getInitArgsMutable()))
      flows.push_back({{&init, yielded(loop.getRegion(), k)},
                       {loop.getRegionIterArg(k), loop.getResult(k)}});
    return flows;
  }
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    for (auto [k, argument] : llvm::enumerate(loop.getBeforeArguments()))
      flows.push_back(
          {{&op->getOpOperand(k), yielded(loop.getAfter(), k)}, {argument}});
    for (auto [k, argument] : llvm::enumerate(loop.getAfterArguments()))
      flows.push_back(
          {{yielded(loop.getBefore(), k + 1)}, {argument, loop.getResult(k)}});
    return flows;
  }
  for (OpResult result : op->getResults()) {
    flows.push_back({{}, {result}});
    for (Region &region : op->getRegions())
      flows.back().sources.push_back(yielded(region, result.getResultNumber()));
  }
  return flows;
}

static bool isControlFlow(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp>(op);
}

/// What a host program computes: `arith` on scalars, in any control flow. It
/// has no `math`, whose results must be those of the device.
static bool hostCanCompute(Operation *root) {
  auto visit = [](Operation *op) {
    bool isKnown = isControlFlow(op) ||
                   isa<scf::YieldOp, scf::ConditionOp, ub::PoisonOp>(op) ||
                   (isa<arith::ArithDialect>(op->getDialect()) &&
                    op->getNumResults() == 1 && !op->hasAttr("roundingmode"));
    auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
    return isKnown && !hasRequest(op) &&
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
  if (isa<scf::ParallelOp>(op))
    return Role::Launch;
  bool givesBuffer =
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>);
  if (isControlFlow(op) &&
      (givesBuffer || containsLaunch(op) || !allocatesOnlyPrivately(op) ||
       freesOuterBuffer(op)))
    return Role::Control;
  if (isa<gpu::LaunchFuncOp, CheckOp, memref::DeallocOp>(op))
    return Role::HostEffect;
  if (givesBuffer || hostCanCompute(op) ||
      op->hasTrait<OpTrait::ConstantLike>() ||
      isa<memref::DimOp, memref::ExtractAlignedPointerAsIndexOp>(op))
    return Role::HostValue;
  return op->getNumRegions() == 0 && isMemoryEffectFree(op)
             ? Role::DeviceValue
             : Role::DeviceEffect;
}

Placement::Placement(func::FuncOp function) {
  classify(function.front());
  markNeededOnHost();
  while (spreadOnDevice()) {
  }
}

void Placement::classify(Block &block) {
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
  if (auto loop = dyn_cast<scf::ParallelOp>(op)) {
    SmallVector<Value> deciders(
        op->getOperands().drop_back(loop.getInitVals().size()));
    loop.walk([&](Operation *nested) {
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

void Placement::markNeededOnHost() {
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

bool Placement::spreadOnDevice() {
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
      role = op->getNumRegions() ? Role::DeviceEffect : Role::DeviceValue;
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
