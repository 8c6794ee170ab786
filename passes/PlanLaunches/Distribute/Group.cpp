#include "passes/PlanLaunches/Distribute/Group.h"

#include "lib/IR/Loops.h"
#include "lib/IR/Remarks.h"
#include "lib/IR/Schedule.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

Value Group::allocateLocal(Type element, int64_t count) {
  auto local = gpu::AddressSpaceAttr::get(kernel.getContext(),
                                          gpu::AddressSpace::Workgroup);

  return kernel.addWorkgroupAttribution(
      MemRefType::get({count}, element, MemRefLayoutAttrInterface(), local),
      kernel.getLoc());
}

Value Group::allocateRegisters(Type element, int64_t count) const {
  auto atStart = OpBuilder::atBlockBegin(&gpu::GPUFuncOp(kernel).front());
  return memref::AllocaOp::create(atStart, b.getLoc(),
                                  MemRefType::get({count}, element));
}

Grid plan::fitGrid(ImplicitLocOpBuilder &b, const Index &tasks) {
  auto limits = MaxGroupsOp::create(b);
  return foldGrid(tasks, {Index(b, limits.getX()), Index(b, limits.getY()),
                          Index(b, limits.getZ())});
}

Group plan::enterGroup(ImplicitLocOpBuilder &b, const Machine &machine,
                       gpu::GPUFuncOp kernel) {
  Index item(b, gpu::ThreadIdOp::create(b, gpu::Dimension::x));
  return {b, machine, kernel, item};
}

void plan::launchGroups(ImplicitLocOpBuilder &b, KernelWriter &kernels,
                        const GroupTasks &tasks,
                        function_ref<void(Group &, const Index &)> emitTask) {
  Index first;
  auto dispatch = [&](StringRef role, const Alignments &alignments) {
    auto emitBody = [&](gpu::GPUFuncOp kernel) {
      Group group = enterGroup(b, kernels.machine, kernel);
      group.alignments = alignments;
      Index number = 0;
      for (gpu::Dimension axis :
           {gpu::Dimension::z, gpu::Dimension::y, gpu::Dimension::x}) {
        number = number * Index(b, gpu::GridDimOp::create(b, axis));
        number = number + Index(b, gpu::BlockIdOp::create(b, axis));
      }
      Index task = first + number;
      emitIf(b, compare(b, CmpIPredicate::slt, task, tasks.count),
             [&] { emitTask(group, task); });
    };
    return kernels.launch(
        b, {role, tasks.groups, kernels.machine.groupSize, alignments},
        emitBody);
  };
  auto wide = [&] {
    dispatch(tasks.role, tasks.alignments);
    return ValueList();
  };
  auto unaligned = [&] {
    dispatch("unaligned", {})->setAttr(variantAttrName, b.getUnitAttr());
    return ValueList();
  };
  Value isAligned = testAlignments(b, tasks.alignments);
  emitFor(b, 0, tasks.count, max(product(tasks.groups), 1), {},
          [&](const Index &done, ValueRange) {
            first = done;
            return emitIf(b, isAligned, {}, wide, unaligned);
          });
}

ValueList plan::emitLanes(ImplicitLocOpBuilder &b, int64_t count,
                          ValueRange carried, LoopBody body) {
  if (count == 1)
    return body(0, carried);
  scf::ForOp loop = emitFor(b, 0, count, 1, carried, body);
  Schedule{.chosen = true, .lanes = count}.attachTo(loop);
  return loop.getResults();
}

ValueList plan::lookUp(const IRMapping &mapping, ValueRange values) {
  return llvm::map_to_vector(
      values, [&](Value value) { return mapping.lookupOrDefault(value); });
}

ValueList plan::cloneBody(OpBuilder &b, scf::ForOp loop, IRMapping &mapping) {
  for (Operation &op : loop.getBody()->without_terminator())
    b.clone(op, mapping);
  return lookUp(mapping, loop.getYieldedValues());
}

Value plan::both(ImplicitLocOpBuilder &b, Value lhs, Value rhs) {
  return b.createOrFold<arith::AndIOp>(lhs, rhs);
}

void plan::reportDealtRequest(scf::ForOp loop) {
  if (hasUsersRequest(loop) && !continuesParent(loop) && wantsRemarks(loop))
    emitTaggedRemark(loop.getLoc(), RemarkTag::Vectorized)
        << "vectorized: the lanes are dealt out to the work-items of a group";
}

void plan::reportFallback(Operation *loop, StringRef plan) {
  if (wantsRemarks(loop))
    emitTaggedRemark(loop->getLoc(), RemarkTag::Launch)
        << "runs without " << plan
        << ": they cannot be proved right, or do not fit in local memory";
}
