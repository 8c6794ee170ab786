#include "passes/PlanLaunches/GPU/GPUPlanner.h"

#include "lib/Analysis/Allocations.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Loops.h"
#include "passes/PlanLaunches/Distribute/Distribute.h"
#include "passes/PlanLaunches/GPU/GridLaunch.h"
#include "passes/PlanLaunches/GPU/HostDeviceSplit.h"
#include "passes/PlanLaunches/GPU/Scratch.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

namespace {
/// Device ops that follow each other, and so run as one work-item or group.
using SerialOps = llvm::SetVector<Operation *>;

/// Moves device code into kernels, block by block.
///
/// A value that a kernel makes is replaced by a load of its cell. If the value
/// stays on the device, each kernel that uses it repeats that load, and what is
/// computed from it; the host's copies die.
class Splitter {
public:
  Splitter(func::FuncOp function, SymbolTable &symbols, const Machine &machine)
      : function(function), placement(function), onDevice(placement.onDevice),
        kernels(function, symbols, machine, onDevice),
        b(function.getLoc(), function) {}

  LogicalResult run() {
    split(function.front());
    if (hasFailed)
      return failure();
    // Ops are erased last, so that no new value reuses the address of one that
    // the placement still names.
    for (Operation *op : replaced)
      op->dropAllReferences();
    for (Operation *op : replaced)
      op->erase();
    return success();
  }

private:
  void split(Block &block) {
    SerialOps sequence;
    for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
      if (cellReads.contains(op))
        continue;
      Role role = placement.roleOf(op);
      if (role == Role::DeviceValue || role == Role::DeviceEffect) {
        sequence.insert(op);
        continue;
      }
      auto isFromSequence = [&](Value v) {
        return sequence.contains(v.getDefiningOp());
      };
      if (role == Role::HostValue &&
          llvm::none_of(inputsOf(op), isFromSequence))
        continue;
      b.setInsertionPoint(op);
      runSerially(std::exchange(sequence, {}));
      b.setLoc(op->getLoc());
      if (role == Role::Launch)
        splitLaunch(cast<scf::ForOp>(op));
      else if (role == Role::Control)
        splitControl(op);
      else if (isa<func::ReturnOp>(op))
        splitReturn(op);
    }
  }

  Value readCell(Value cell) {
    auto read = memref::LoadOp::create(b, cell, ValueRange());
    cellReads.insert(read);
    return read;
  }

  void replaceByCell(Value value, Value cell) {
    Value read = readCell(cell);
    if (onDevice.contains(value))
      onDevice.insert(read);
    value.replaceAllUsesExcept(read, read.getDefiningOp());
  }

  Value cellOf(Value value) {
    if (cellReads.contains(value.getDefiningOp()))
      return value.getDefiningOp()->getOperand(0);
    ValueList cell = allocateCells(b, value.getType());
    auto fill = [&](gpu::GPUFuncOp) { storeEach(b, value, cell, {}); };
    if (onDevice.contains(value))
      kernels.launch(b, {.role = "serial"}, fill);
    else
      fill(nullptr);
    return cell.front();
  }

  /// Pure ops need no kernel of their own if only kernels use their values.
  bool needsKernel(const SerialOps &sequence) const {
    return llvm::any_of(sequence, [&](Operation *op) {
      return placement.roleOf(op) == Role::DeviceEffect ||
             llvm::any_of(op->getUsers(), llvm::IsaPred<func::ReturnOp>) ||
             llvm::any_of(op->getResults(),
                          [&](Value v) { return !onDevice.contains(v); });
    });
  }

  static ValueList resultsOf(const SerialOps &sequence) {
    auto isInside = [&](Operation *user) {
      Operation *ancestor =
          sequence.front()->getBlock()->findAncestorOpInBlock(*user);
      return sequence.contains(ancestor);
    };
    ValueList results;
    for (Operation *op : sequence)
      for (Value result : op->getResults())
        if (!llvm::all_of(result.getUsers(), isInside))
          results.push_back(result);
    return results;
  }

  void emitOneItem(const SerialOps &sequence, ValueRange results,
                   ValueRange cells) {
    if (wantsRemarks(sequence.front()))
      emitTaggedRemark(b.getLoc(), RemarkTag::Launch)
          << "runs as one work-item: it is in no loop whose iterations are "
             "known to be independent";
    kernels.launch(b, {.role = "serial"}, [&](gpu::GPUFuncOp) {
      IRMapping mapping;
      for (Operation *op : sequence) {
        prepareAllocations(op);
        b.clone(*op, mapping);
      }
      for (auto [result, cell] : llvm::zip_equal(results, cells))
        storeEach(b, mapping.lookup(result), cell, {});
    });
  }

  void runSerially(const SerialOps &sequence) {
    if (!needsKernel(sequence))
      return;
    b.setLoc(sequence.front()->getLoc());
    ValueList results = resultsOf(sequence);
    for (Value result : results)
      if (!result.getType().isIntOrIndexOrFloat()) {
        emitError(result.getLoc()) << "a value of type " << result.getType()
                                   << " cannot pass from one kernel to another";
        hasFailed = true;
        return;
      }
    ValueList cells = allocateCells(b, ValueRange(results).getTypes());
    if (!emitLoneTeam(b, sequence.getArrayRef(), results, cells, kernels))
      emitOneItem(sequence, results, cells);
    for (auto [result, cell] : llvm::zip_equal(results, cells))
      replaceByCell(result, cell);
    llvm::append_range(replaced, sequence);
  }

  void splitLaunch(scf::ForOp loop) {
    Band loops = findLaunchAt(loop);
    ValueList cells;
    if (!emitDistributedLaunch(loops, kernels))
      cells = emitGridLaunch(loops, kernels);
    for (auto [result, cell] : llvm::zip_equal(loop.getResults(), cells))
      replaceByCell(result, cell);
    replaced.push_back(loop);
  }

  /// A loop or branch passes on the cell of a device value, not the value.
  void splitControl(Operation *op) {
    declineRequest(op,
                   op->getNumResults() ? RemarkTag::CarriedDependence
                                       : RemarkTag::UndecidableDependence,
                   "the loop runs on the host, around launches, since its "
                   "iterations are not known to be independent");
    SmallVector<Flow> flows = flowsOf(op);
    llvm::erase_if(flows, [&](const Flow &flow) {
      return !onDevice.contains(flow.receivers.front());
    });
    for (const Flow &flow : flows)
      for (Value receiver : flow.receivers) {
        receiver.setType(MemRefType::get({}, receiver.getType()));
        b.setInsertionPointAfterValue(receiver);
        replaceByCell(receiver, receiver);
        onDevice.erase(receiver);
      }
    for (Region &region : op->getRegions())
      for (Block &block : region)
        split(block);
    for (const Flow &flow : flows)
      for (OpOperand *source : flow.sources) {
        b.setInsertionPoint(source->getOwner());
        source->set(cellOf(source->get()));
      }
  }

  /// Loads that come last and feed only the return move no data to the host.
  void splitReturn(Operation *op) {
    SmallVector<std::pair<OpOperand *, Value>> cells;
    for (OpOperand &result : op->getOpOperands())
      if (onDevice.contains(result.get()))
        cells.emplace_back(&result, cellOf(result.get()));
    for (auto [result, cell] : cells)
      result->set(readCell(cell));
  }

  func::FuncOp function;
  HostDeviceSplit placement;
  DenseSet<Value> &onDevice;
  KernelWriter kernels;
  ImplicitLocOpBuilder b;
  DenseSet<Operation *> cellReads;
  SmallVector<Operation *> replaced;
  bool hasFailed = false;
};
} // namespace

/// Takes the schedule off each launch under `op` that cannot be a grid.
static void dropUnfitLaunches(Operation *op) {
  for (Operation *loop : findOutermost(op, isLaunch)) {
    auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
    if (isa<scf::ForOp>(loop) &&
        !findLaunchAt(cast<scf::ForOp>(loop)).empty() && fitsInKernel(loop) &&
        llvm::all_of(loop->getResultTypes(), isScalar))
      continue;
    Schedule::of(loop).withoutLaunch().attachTo(loop);
    dropUnfitLaunches(loop);
  }
}

LogicalResult plan::planForGPU(func::FuncOp function, SymbolTable &symbols,
                               const Machine &machine) {
  // An allocation scope only frees memory early. It is inlined, since it would
  // hide the launches in it.
  function.walk([](memref::AllocaScopeOp scope) { inlineRegion(scope); });
  // Only the host can name a global; kernels get it as a buffer.
  function.walk([&](memref::GetGlobalOp global) {
    global->moveBefore(&function.front(), function.front().begin());
  });
  // Kernels are told which of their arguments are distinct in another way.
  function.walk([](memref::DistinctObjectsOp promise) {
    promise->replaceAllUsesWith(promise->getOperands());
    promise.erase();
  });
  dropUnfitLaunches(function);
  prepareDistribution(function, machine);
  return Splitter(function, symbols, machine).run();
}
