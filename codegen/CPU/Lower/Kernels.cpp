#include "codegen/CPU/Lower/Lower.h"

#include "codegen/Common/DescribeKernel.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::cpu;

namespace {

constexpr uint64_t localAlignment = 16;

LogicalResult refuseSubgroups(gpu::GPUFuncOp kernel) {
  WalkResult result = kernel.walk([](Operation *op) -> WalkResult {
    if (isa<gpu::LaneIdOp, gpu::SubgroupIdOp, gpu::SubgroupSizeOp,
            gpu::NumSubgroupsOp, gpu::ShuffleOp, SubgroupBarrierOp,
            SubgroupItemsOp, ContractOp, LoadFragmentsOp, AsyncCopyOp,
            AsyncWaitOp>(op))
      return op->emitOpError()
             << "needs the feature 'subgroups', which a CPU does not have";
    return success();
  });
  return failure(result.wasInterrupted());
}

FailureOr<KernelFunction> describe(gpu::GPUFuncOp kernel) {
  KernelFunction lowered;
  lowered.name = kernel.getName().str() + ".items";
  lowered.launcher = kernel.getName().str() + ".launch";
  llvm::append_range(lowered.parameters, kernel.getArgumentTypes());

  LocalMemoryLayout layout = layOutLocalMemory(kernel, localAlignment);
  for (auto [array, offset] :
       llvm::zip_equal(kernel.getWorkgroupAttributions(), layout.offsets)) {
    auto type = cast<MemRefType>(array.getType());
    if (!type.hasStaticShape() || !type.getLayout().isIdentity())
      return emitError(array.getLoc())
             << "local memory must have static sizes and the identity layout";
    lowered.localArrays.push_back({type, offset});
  }
  if (layout.bytes > INT32_MAX)
    return emitError(kernel.getLoc())
           << "local memory is larger than any device's";
  lowered.description = describeKernel(kernel, layout);
  return lowered;
}

func::FuncOp declareFunction(gpu::GPUFuncOp kernel,
                             const KernelFunction &lowered) {
  OpBuilder b(kernel);
  SmallVector<Type> types = lowered.parameters;
  for (const LocalArray &array : lowered.localArrays)
    types.push_back(array.type);
  types.append(itemFieldValues, b.getIndexType());
  types.push_back(getPointerType(b.getContext()));
  auto function = func::FuncOp::create(b, kernel.getLoc(), lowered.name,
                                       b.getFunctionType(types, {}));
  // During a barrier other work-items write the buffers, which `noalias` would
  // tell LLVM that nothing does.
  if (!lowered.description.hasBarriers)
    for (unsigned index = 0; index < lowered.parameters.size(); ++index)
      function.setArgAttrs(index, kernel.getArgAttrDict(index));
  function.addEntryBlock();
  return function;
}

/// The loops over a box of local ids, and the answers to a kernel's queries.
class ItemLoops {
public:
  ItemLoops(func::FuncOp function, std::optional<Size3> groupSize)
      : b(function.getLoc(), function.getBody()), groupSize(groupSize),
        fields(function.getArguments().drop_back().take_back(itemFieldValues)),
        items(function.getArguments().back()) {
    Value one = arith::ConstantIndexOp::create(b, 1);
    b.setInsertionPoint(func::ReturnOp::create(b));
    for (unsigned axis : {2, 1, 0}) {
      Value first = get(ItemField::FirstId, axis);
      auto loop =
          scf::ForOp::create(b, first, get(ItemField::EndId, axis), one);
      localId[axis] = loop.getInductionVar();
      b.setInsertionPointToStart(loop.getBody());
    }
    innermost = b.getBlock();
  }

  Block *getBody() const { return innermost; }

  void replaceQueries() {
    innermost->walk([&](Operation *op) {
      b.setInsertionPoint(op);
      if (isa<gpu::BarrierOp>(op)) {
        createCall(b, op->getLoc(), barrierName, items);
        op->erase();
      } else if (Value value = answer(op)) {
        op->replaceAllUsesWith(ValueRange(value));
        op->erase();
      }
    });
  }

private:
  Value get(ItemField field, unsigned axis) {
    if (field == ItemField::GroupSize && groupSize)
      return arith::ConstantIndexOp::create(b, (*groupSize)[axis]);
    return fields[3 * static_cast<unsigned>(field) + axis];
  }

  Value getGlobalId(unsigned axis) {
    Value group = get(ItemField::GroupId, axis);
    Value first =
        arith::MulIOp::create(b, group, get(ItemField::GroupSize, axis));
    return arith::AddIOp::create(b, first, localId[axis]);
  }

  Value answer(Operation *op) {
    auto axis = [](auto query) {
      return static_cast<unsigned>(query.getDimension());
    };
    return TypeSwitch<Operation *, Value>(op)
        .Case([&](gpu::ThreadIdOp id) { return localId[axis(id)]; })
        .Case([&](gpu::GlobalIdOp id) { return getGlobalId(axis(id)); })
        .Case([&](gpu::BlockIdOp id) {
          return get(ItemField::GroupId, axis(id));
        })
        .Case([&](gpu::BlockDimOp size) {
          return get(ItemField::GroupSize, axis(size));
        })
        .Case([&](gpu::GridDimOp count) {
          return get(ItemField::GroupCount, axis(count));
        })
        .Default(Value());
  }

  ImplicitLocOpBuilder b;
  std::optional<Size3> groupSize;
  ValueRange fields;
  Value items;
  Value localId[3];
  Block *innermost = nullptr;
};

void moveBody(gpu::GPUFuncOp kernel, func::FuncOp function, Block *target) {
  auto b = OpBuilder::atBlockBegin(target);
  SmallVector<Value> arguments(
      function.getArguments().drop_back(itemFieldValues + 1));
  for (BlockArgument array : kernel.getPrivateAttributions())
    arguments.push_back(memref::AllocaOp::create(
        b, array.getLoc(), cast<MemRefType>(array.getType())));
  Block &body = kernel.getBody().front();
  body.getTerminator()->erase();
  IRRewriter(b).inlineBlockBefore(&body, target->getTerminator(), arguments);
}

} // namespace

FailureOr<KernelFunction> cpu::lowerKernel(gpu::GPUFuncOp kernel) {
  FailureOr<KernelFunction> lowered = describe(kernel);
  if (failed(lowered) || failed(refuseSubgroups(kernel)))
    return failure();
  func::FuncOp function = declareFunction(kernel, *lowered);
  ItemLoops loops(function, lowered->description.groupSize);
  moveBody(kernel, function, loops.getBody());
  kernel.erase();
  loops.replaceQueries();
  if (failed(lowerAllocations(function, /*frame=*/nullptr)))
    return failure();
  return lowered;
}
