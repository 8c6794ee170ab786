#include "codegen/GPU/HostProgram.h"

#include "codegen/Common/ArgumentLayout.h"
#include "codegen/GPU/HostArithmetic.h"
#include "codegen/GPU/HostValues.h"
#include "lib/Frontend/Signature.h"
#include "lib/Transforms/ExpandViews.h"
#include "lib/Transforms/Structure/OwnResults.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;
using host::BinaryOp;
using host::PointerRegister;
using host::ScalarRegister;

static ElementType elementTypeOf(Value value) {
  return *toElementType(getElementTypeOrSelf(value));
}

/// The results that `load` is, if it is nothing else. It then only has to copy
/// on the device, and the host never waits for it.
static SmallVector<unsigned> resultsFilledBy(memref::LoadOp load) {
  SmallVector<unsigned> results;
  for (OpOperand &use : load->getUses()) {
    if (!isa<func::ReturnOp>(use.getOwner()))
      return {};
    results.push_back(use.getOperandNumber());
  }
  return results;
}

/// The result that `cell` ends as, if its kernels can write that instead.
static std::optional<unsigned> resultHeldBy(memref::AllocOp cell) {
  if (cell.getType().getRank() != 0 ||
      !isa<func::FuncOp>(cell->getParentOp()) ||
      !llvm::all_of(cell->getUsers(),
                    llvm::IsaPred<gpu::LaunchFuncOp, memref::LoadOp>))
    return std::nullopt;
  for (Operation *user : cell->getUsers()) {
    auto load = dyn_cast<memref::LoadOp>(user);
    if (!load || resultsFilledBy(load).empty())
      continue;
    auto isNoLaterWriter = [&](Operation *other) {
      return isa<memref::LoadOp>(other) ||
             load->getBlock()->findAncestorOpInBlock(*other)->isBeforeInBlock(
                 load);
    };
    if (llvm::all_of(cell->getUsers(), isNoLaterWriter))
      return resultsFilledBy(load).front();
  }
  return std::nullopt;
}

namespace {
class HostEmitter {
public:
  HostEmitter(ArrayRef<gpu::GPUFuncOp> kernels, const ProfiledNests &nests)
      : kernels(kernels), nests(nests), values(builder) {}

  FailureOr<host::Bytecode> run(func::FuncOp function,
                                std::vector<SharedBytes> &globals) {
    for (BlockArgument argument : function.getArguments())
      values.bindParameter(argument);
    findArrayResults(function.front().getTerminator());
    emitBlock(function.front());
    if (hasFailed)
      return failure();
    emitReturn(function.front().getTerminator());
    globals = std::move(values.globalContents);
    return builder.finish();
  }

private:
  void findArrayResults(Operation *exit) {
    for (OpOperand &returned : exit->getOpOperands()) {
      if (!isa<MemRefType>(returned.get().getType()))
        continue;
      if (memref::AllocOp alloc = findResultAllocation(returned))
        arrayResults[alloc] = returned.getOperandNumber();
      else
        refuse(exit, "returns an array that has no allocation of its own");
    }
  }

  void emitBlock(Block &block) {
    for (Operation &op : block.without_terminator())
      if (!hasFailed)
        emitOp(&op);
  }

  /// Emits `block`, and assigns what it yields to `targets`.
  void emitBlockInto(Block &block, ValueRange targets) {
    emitBlock(block);
    if (!hasFailed)
      values.assign(targets, block.getTerminator()->getOperands());
  }

  void emitOp(Operation *op) {
    if (const auto *nest = nests.starts.find(op); nest != nests.starts.end())
      builder.enterNest(nest->second);
    llvm::TypeSwitch<Operation *>(op)
        .Case<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp,
              gpu::LaunchFuncOp, memref::AllocOp, memref::DeallocOp,
              memref::LoadOp, memref::StoreOp, CheckOp, MaxGroupsOp,
              IsAlignedOp>([&](auto known) { emit(known); })
        .Default([&](Operation *) { emitValue(op); });
  }

  void emitValue(Operation *op) {
    if (values.emitBufferOp(op))
      return;
    auto isScalar = [](Type type) { return toElementType(type).has_value(); };
    if (llvm::all_of(op->getOperandTypes(), isScalar))
      if (std::optional<ScalarRegister> result =
              emitHostArithmetic(builder, op, scalarsOf(op->getOperands())))
        return values.bind(op->getResult(0), *result);
    refuse(op, isa<memref::AllocOp, memref::AllocaOp>(op)
                   ? "is supported only with the identity layout"
                   : "cannot run in the host program of a GPU");
  }

  void refuse(Operation *op, StringRef why) {
    op->emitOpError(why);
    hasFailed = true;
  }

  Scalars scalarsOf(ValueRange range) {
    return llvm::map_to_vector<4>(range,
                                  [&](Value v) { return values.scalar(v); });
  }

  void emit(scf::ForOp loop) {
    Value variable = loop.getInductionVar();
    ElementType type = elementTypeOf(variable);
    values.declare(loop.getBody()->getArguments());
    values.assign(variable, loop.getLowerBound());
    values.assign(loop.getRegionIterArgs(), loop.getInitArgs());
    ScalarRegister counter = values.scalar(variable);

    builder.beginLoop();
    builder.breakUnless(builder.compare(
        host::Less | (loop.getUnsignedCmp() ? host::AsUnsigned : 0), type,
        counter, values.scalar(loop.getUpperBound())));
    emitBlockInto(*loop.getBody(), loop.getRegionIterArgs());
    builder.assign(counter, builder.binary(BinaryOp::Add, type, counter,
                                           values.scalar(loop.getStep())));
    builder.endLoop();
    values.alias(loop.getResults(), loop.getRegionIterArgs());
  }

  void emit(scf::WhileOp loop) {
    values.declare(loop.getBeforeArguments());
    values.assign(loop.getBeforeArguments(), loop.getInits());
    builder.beginLoop();
    emitBlock(*loop.getBeforeBody());
    if (hasFailed)
      return;
    scf::ConditionOp condition = loop.getConditionOp();
    builder.breakUnless(values.scalar(condition.getCondition()));
    values.alias(loop.getAfterArguments(), condition.getArgs());
    emitBlockInto(*loop.getAfterBody(), loop.getBeforeArguments());
    builder.endLoop();
    values.alias(loop.getResults(), condition.getArgs());
  }

  void emit(scf::IfOp branch) {
    values.declare(branch.getResults());
    builder.beginIf(values.scalar(branch.getCondition()));
    emitBlockInto(*branch.thenBlock(), branch.getResults());
    if (branch.elseBlock()) {
      builder.beginElse();
      emitBlockInto(*branch.elseBlock(), branch.getResults());
    }
    builder.endIf();
  }

  void emit(scf::IndexSwitchOp branch) {
    values.declare(branch.getResults());
    for (auto [k, label] : llvm::enumerate(branch.getCases())) {
      builder.beginIf(values.equals(values.scalar(branch.getArg()), label));
      emitBlockInto(branch.getCaseBlock(k), branch.getResults());
      builder.beginElse();
    }
    emitBlockInto(branch.getDefaultBlock(), branch.getResults());
    for (unsigned k = 0; k < branch.getNumCases(); ++k)
      builder.endIf();
  }

  std::array<ScalarRegister, 3> sizesOf(gpu::KernelDim3 sizes) {
    auto widen = [&](Value size) {
      return size.getType().isIndex()
                 ? values.scalar(size)
                 : builder.convert(values.scalar(size), elementTypeOf(size),
                                   ElementType::Index, /*isSigned=*/true);
    };
    return {widen(sizes.x), widen(sizes.y), widen(sizes.z)};
  }

  host::Field fieldOf(const ArgumentField &field, Value operand,
                      Value parameter) {
    switch (field.kind) {
    case ArgumentField::Scalar:
      return host::scalarField(values.scalar(operand), elementTypeOf(operand));
    case ArgumentField::Address:
      return host::bufferField(values.pointTo(operand), findAccess(parameter));
    case ArgumentField::Size:
      return host::scalarField(values.buffer(operand).sizes[field.dimension],
                               ElementType::Index);
    case ArgumentField::Stride:
      return host::scalarField(values.buffer(operand).strides[field.dimension],
                               ElementType::Index);
    }
    return {};
  }

  void emit(gpu::LaunchFuncOp launch) {
    auto kernel = symbols.lookupNearestSymbolFrom<gpu::GPUFuncOp>(
        launch, launch.getKernel());
    std::vector<host::Field> fields;
    for (const ArgumentField &field :
         layOutArguments(kernel.getArgumentTypes()).fields)
      fields.push_back(fieldOf(field, launch.getKernelOperand(field.parameter),
                               kernel.getArgument(field.parameter)));
    std::array<ScalarRegister, 3> groups =
        sizesOf(launch.getGridSizeOperandValues());
    builder.dispatch(llvm::find(kernels, kernel) - kernels.begin(), groups,
                     sizesOf(launch.getBlockSizeOperandValues()), fields);
    for (const host::Field &field : fields)
      if (field.isBuffer)
        builder.free({field.source});
  }

  void emitArrayResult(memref::AllocOp alloc, unsigned result) {
    Scalars sizes = values.scalars(alloc.getMixedSizes());
    values.bindDense(
        alloc, builder.allocateResult(result, {sizes.begin(), sizes.end()}),
        alloc.getDynamicSizes());
    filledResults.insert(result);
  }

  void emit(memref::AllocOp alloc) {
    if (auto found = arrayResults.find(alloc); found != arrayResults.end())
      return emitArrayResult(alloc, found->second);
    std::optional<unsigned> result = resultHeldBy(alloc);
    if (!result)
      return emitValue(alloc);
    values.bindDense(alloc, builder.result(*result), {});
    filledResults.insert(*result);
  }

  void emit(memref::DeallocOp dealloc) {
    builder.free(values.buffer(dealloc.getMemref()).base);
  }

  void emit(memref::LoadOp load) {
    ElementType type = elementTypeOf(load);
    PointerRegister element =
        values.pointTo(load.getMemref(), load.getIndices());
    SmallVector<unsigned> results = resultsFilledBy(load);
    if (results.empty())
      values.bind(load, builder.load(element, type));
    for (unsigned result : results)
      if (filledResults.insert(result).second) {
        auto destination = builder.result(result);
        builder.copy(element, destination, builder.index(byteSize(type)));
      }
    builder.free(element);
  }

  void emit(memref::StoreOp store) {
    PointerRegister element =
        values.pointTo(store.getMemref(), store.getIndices());
    builder.store(values.scalar(store.getValue()), element,
                  elementTypeOf(store.getValue()));
    builder.free(element);
  }

  void emit(CheckOp check) {
    Scalars shown = scalarsOf(check.getValues());
    builder.check(values.scalar(check.getCondition()), check.getMessage().str(),
                  {shown.begin(), shown.end()});
  }

  void emit(MaxGroupsOp query) {
    values.bind(query.getX(), builder.limit(host::Limit::MaxGroupCountX));
    values.bind(query.getY(), builder.limit(host::Limit::MaxGroupCountY));
    values.bind(query.getZ(), builder.limit(host::Limit::MaxGroupCountZ));
  }

  void emit(IsAlignedOp test) {
    Value buffer = test.getMemref();
    PointerRegister first = values.pointTo(buffer);
    ScalarRegister bits = builder.address(first);
    builder.free(first);
    ScalarRegister elementBytes =
        builder.index(byteSize(elementTypeOf(buffer)));
    for (auto [known, stride] :
         llvm::zip_equal(test.getMemref().getType().getStridesAndOffset().first,
                         values.buffer(buffer).strides))
      if (known != 1)
        bits = builder.binary(BinaryOp::Or, ElementType::Index, bits,
                              values.multiply(stride, elementBytes));
    ScalarRegister lowBits =
        builder.binary(BinaryOp::And, ElementType::Index, bits,
                       builder.index(test.getBytes() - 1));
    values.bind(test, values.equals(lowBits, 0));
  }

  void emitReturn(Operation *op) {
    for (auto [result, value] : llvm::enumerate(op->getOperands()))
      if (!filledResults.contains(result))
        builder.store(values.scalar(value), builder.result(result),
                      elementTypeOf(value));
  }

  ArrayRef<gpu::GPUFuncOp> kernels;
  const ProfiledNests &nests;
  SymbolTableCollection symbols;
  host::BytecodeWriter builder;
  HostValues values;
  DenseSet<unsigned> filledResults;
  /// The result that each returned allocation is.
  DenseMap<Operation *, unsigned> arrayResults;
  bool hasFailed = false;
};
} // namespace

FailureOr<host::Bytecode> multiramp::emitHostProgram(
    func::FuncOp function, ArrayRef<gpu::GPUFuncOp> kernels,
    const ProfiledNests &nests, std::vector<SharedBytes> &globals) {
  expandViews(function);
  return HostEmitter(kernels, nests).run(function, globals);
}
