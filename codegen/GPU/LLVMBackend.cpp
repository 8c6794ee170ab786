// A kernel's body is lowered with generic pointers. Its entry point, which
// knows where each array lies, inlines it, and LLVM infers the address spaces.

#include "codegen/GPU/LLVMBackend.h"

#include "codegen/Common/ArgumentPacker.h"
#include "codegen/Common/MachineCode.h"
#include "codegen/GPU/Checks/CheckReporter.h"
#include "codegen/GPU/Kernels.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::llvmir;

namespace {

/// Every symbol is derived from a kernel's name. This keeps them apart from the
/// names that LLVM and the assemblers reserve, such as `llvm.*` and `WARP_SZ`.
constexpr StringLiteral kSymbolPrefix = "mr_";

/// What the entry point must know of a kernel whose body has been lowered.
struct KernelBody {
  std::string name;
  SmallVector<Type> parameters;
  SmallVector<bool> isNoAlias, isInvariant;
  SmallVector<MemRefType> localArrays;
};

/// Between these, other work-items change what `noalias` would call unchanged.
bool synchronizes(gpu::GPUFuncOp kernel) {
  return contains(kernel, [](Operation *op) {
    return isa<gpu::BarrierOp, SubgroupBarrierOp, CompareAndSwapOp,
               memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op) &&
           !accessesCheckRecord(op);
  });
}

FailureOr<KernelBody> describeBody(gpu::GPUFuncOp kernel, StringRef symbol) {
  KernelBody body{symbol.str() + ".body",
                  llvm::to_vector(kernel.getArgumentTypes())};
  bool isIsolated = !synchronizes(kernel);
  for (unsigned index : llvm::seq(kernel.getNumArguments())) {
    body.isInvariant.push_back(isInvariantBuffer(kernel, index));
    body.isNoAlias.push_back(
        body.isInvariant.back() ||
        (isIsolated && kernel.getArgAttr(index, "llvm.noalias")));
  }
  for (Value array : kernel.getWorkgroupAttributions()) {
    auto type = cast<MemRefType>(array.getType());
    if (!type.getLayout().isIdentity())
      return emitError(array.getLoc(),
                       "local memory needs the identity layout");
    body.localArrays.push_back(type);
  }
  return body;
}

/// Makes a function of the kernel's parameters and then its local arrays.
void moveToFunction(gpu::GPUFuncOp kernel, const KernelBody &body,
                    ModuleOp module) {
  Block &block = kernel.front();
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &block);
  for (Value array : kernel.getPrivateAttributions())
    array.replaceAllUsesWith(
        memref::AllocaOp::create(b, cast<MemRefType>(array.getType())));
  unsigned count = body.parameters.size() + body.localArrays.size();
  block.eraseArguments(count, block.getNumArguments() - count);
  kernel.walk([&](gpu::ReturnOp op) {
    b.setInsertionPoint(op);
    func::ReturnOp::create(b);
    op.erase();
  });
  b.setInsertionPointToEnd(module.getBody());
  func::FuncOp::create(b, body.name,
                       b.getFunctionType(block.getArgumentTypes(), {}))
      .getBody()
      .takeBody(kernel.getBody());
}

llvm::Function *declareEntry(llvm::Module &module, StringRef name,
                             const ArgumentLayout &layout) {
  llvm::IRBuilder<> b(module.getContext());
  auto types = llvm::map_to_vector(
      layout.fields, [&](const ArgumentField &field) -> llvm::Type * {
        if (field.kind == ArgumentField::Address)
          return b.getPtrTy(kGlobalSpace);
        return b.getIntNTy(8 * field.bytes);
      });
  return llvm::Function::Create(
      llvm::FunctionType::get(b.getVoidTy(), types, false),
      llvm::Function::ExternalLinkage, name, module);
}

LLVMValues describeLocalArray(llvm::IRBuilder<> &b, MemRefType type,
                              llvm::Function &entry) {
  uint64_t bytes = elementByteSize(type);
  auto *array = llvm::ArrayType::get(
      b.getInt8Ty(), std::max<uint64_t>(bytes * type.getNumElements(), 1));
  auto *variable = new llvm::GlobalVariable(
      *entry.getParent(), array, /*isConstant=*/false,
      llvm::GlobalValue::InternalLinkage, llvm::PoisonValue::get(array),
      entry.getName() + ".local", nullptr, llvm::GlobalValue::NotThreadLocal,
      kLocalSpace);
  variable->setAlignment(llvm::Align(16));
  return describeMemRef(b, type, b.CreateAddrSpaceCast(variable, b.getPtrTy()),
                        {});
}

/// The entry point has a parameter for each field of the argument block.
llvm::Function &defineEntry(llvm::Module &module, StringRef name,
                            const KernelBody &body) {
  ArgumentLayout layout = layOutArguments(body.parameters);
  llvm::Function *entry = declareEntry(module, name, layout);
  llvm::Function *callee = module.getFunction(body.name);
  callee->setLinkage(llvm::Function::InternalLinkage);
  callee->addFnAttr(llvm::Attribute::AlwaysInline);
  for (llvm::Function *function : {entry, callee}) {
    function->setConvergent();
    function->setDoesNotThrow();
  }

  llvm::IRBuilder<> b(llvm::BasicBlock::Create(module.getContext(), "", entry));
  auto read = [&](unsigned index, llvm::Type *type) -> llvm::Value * {
    llvm::Argument *argument = entry->getArg(index);
    if (!type->isPointerTy())
      return b.CreateBitCast(argument, type);
    if (body.isNoAlias[layout.fields[index].parameter])
      argument->addAttr(llvm::Attribute::NoAlias);
    // With both, NVIDIA loads through its read-only cache.
    if (body.isInvariant[layout.fields[index].parameter])
      argument->addAttr(llvm::Attribute::ReadOnly);
    return b.CreateAddrSpaceCast(argument, type);
  };
  LLVMValues values = ArgumentPacker(b, body.parameters).unpack(read, *callee);
  for (MemRefType type : body.localArrays)
    values.append(describeLocalArray(b, type, *entry));
  b.CreateCall(callee, values);
  b.CreateRetVoid();
  return *entry;
}

void moveToStackSpace(llvm::AllocaInst &alloca) {
  unsigned space = alloca.getDataLayout().getAllocaAddrSpace();
  if (alloca.getAddressSpace() == space)
    return;
  llvm::IRBuilder<> b(&alloca);
  llvm::AllocaInst *moved =
      b.CreateAlloca(alloca.getAllocatedType(), space, alloca.getArraySize());
  moved->setAlignment(alloca.getAlign());
  alloca.replaceAllUsesWith(b.CreateAddrSpaceCast(moved, alloca.getType()));
  alloca.eraseFromParent();
}

/// Most chips convert an integer to bf16 through f32, which rounds twice.
/// Gathering the bits that f32 would drop into its last one makes that
/// harmless.
void roundToOddFirst(llvm::Instruction &conversion) {
  llvm::Value *x = conversion.getOperand(0);
  unsigned width = x->getType()->getScalarSizeInBits();
  if (!conversion.getType()->getScalarType()->isBFloatTy() || width <= 24)
    return;
  llvm::IRBuilder<> b(&conversion);
  llvm::Value *magnitude =
      isa<llvm::SIToFPInst>(conversion)
          ? b.CreateBinaryIntrinsic(llvm::Intrinsic::abs, x, b.getFalse())
          : x;
  llvm::Value *zeros = b.CreateBinaryIntrinsic(
      llvm::Intrinsic::ctlz, b.CreateOr(magnitude, 1), b.getFalse());
  llvm::Value *dropped =
      b.CreateLShr(llvm::ConstantInt::get(
                       x->getType(), APInt::getLowBitsSet(width, width - 24)),
                   zeros);
  llvm::Value *sticky = b.CreateAdd(b.CreateAnd(x, dropped), dropped);
  llvm::Value *kept = b.CreateNot(dropped);
  conversion.setOperand(0, b.CreateAnd(b.CreateOr(x, sticky), kept));
}

/// By default an atomic would also order other accesses, and reach the host.
void adaptToDevice(llvm::Function &function, llvm::SyncScope::ID device) {
  constexpr auto relaxed = llvm::AtomicOrdering::Monotonic;
  for (llvm::Instruction &instruction :
       llvm::make_early_inc_range(llvm::instructions(function))) {
    if (auto *alloca = dyn_cast<llvm::AllocaInst>(&instruction)) {
      moveToStackSpace(*alloca);
    } else if (isa<llvm::SIToFPInst, llvm::UIToFPInst>(instruction)) {
      roundToOddFirst(instruction);
    } else if (auto *update = dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
      update->setOrdering(relaxed);
      update->setSyncScopeID(device);
    } else if (auto *swap = dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
      swap->setSuccessOrdering(relaxed);
      swap->setFailureOrdering(relaxed);
      swap->setSyncScopeID(device);
    } else if (auto *load = dyn_cast<llvm::LoadInst>(&instruction);
               load && load->isAtomic()) {
      load->setAtomic(relaxed, device);
    } else if (auto *call = dyn_cast<llvm::CallInst>(&instruction);
               call && call->getCalledOperand()->getName().starts_with(
                           "llvm.nvvm.mma.")) {
      // LLVM 22 does not declare it so, and would sink it into a branch that
      // only some lanes take.
      call->setConvergent();
    }
  }
}

} // namespace

Value LLVMGPUBackend::call(KernelBuilder &b, const Twine &name, Type result,
                           ValueRange operands) {
  if (result)
    return LLVM::CallIntrinsicOp::create(b, result, b.getStringAttr(name),
                                         operands)
        .getResult(0);
  LLVM::CallIntrinsicOp::create(b, b.getStringAttr(name), operands);
  return {};
}

Value LLVMGPUBackend::int32(KernelBuilder &b, int32_t value) {
  return LLVM::ConstantOp::create(b, b.getI32IntegerAttr(value));
}

FailureOr<std::string> LLVMGPUBackend::emit(gpu::GPUModuleOp source,
                                            MutableArrayRef<GridKernel> kernels,
                                            GPUCodeForm form) const {
  source.getContext()
      ->loadDialect<func::FuncDialect, LLVM::LLVMDialect, memref::MemRefDialect,
                    vector::VectorDialect>();
  OwningOpRef<ModuleOp> functions = ModuleOp::create(source.getLoc());
  SmallVector<KernelBody, 1> bodies;
  for (auto [kernel, description] :
       llvm::zip_equal(source.getOps<gpu::GPUFuncOp>(), kernels)) {
    if (Result<void> fits = check(description); !fits)
      return emitError(kernel.getLoc(), fits.error().message);
    description.name.insert(0, kSymbolPrefix);
    FailureOr<KernelBody> body = describeBody(kernel, description.name);
    if (failed(body))
      return failure();
    lowerGroupOps(kernel, *this, description);
    moveToFunction(kernel, *body, *functions);
    bodies.push_back(std::move(*body));
  }

  auto machine = createTargetMachine(target);
  if (!machine)
    return emitError(source.getLoc(), machine.error().message);
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = lowerToLLVMIR(
      *functions, **machine, context,
      [&](LLVMTypeConverter &converter, RewritePatternSet &patterns) {
        ignoreMemorySpaces(converter, patterns);
        addMatrixPatterns(converter, patterns);
      });
  if (!module)
    return failure();
  for (auto [body, kernel] : llvm::zip_equal(bodies, kernels)) {
    adaptToDevice(*module->getFunction(body.name),
                  context.getOrInsertSyncScopeID(getDeviceScope()));
    markKernel(defineEntry(*module, kernel.name, body), kernel);
  }
  Result<std::string> code = generate(*module, **machine, form);
  if (!code)
    return emitError(source.getLoc(), code.error().message);
  return std::move(*code);
}

Result<std::string> LLVMGPUBackend::generate(llvm::Module &module,
                                             llvm::TargetMachine &machine,
                                             GPUCodeForm form) const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (llvm::verifyModule(module, &stream))
    return Error{"the generated LLVM IR is invalid: " + text};
  // Neither vendor's f16 or f64 arithmetic is slower on denormals.
  for (llvm::Function &function : module)
    if (flushDenormals && !function.isDeclaration())
      function.addFnAttr("denormal-fp-math-f32",
                         llvm::DenormalMode::getPreserveSign().str());
  optimizeLLVMIR(module, machine, "infer-address-spaces,dce");
  for (llvm::Function *function :
       llvm::to_vector(llvm::make_pointer_range(module)))
    if (function->hasKernelCallingConv())
      prepareKernel(*function, machine);
  if (form != GPUCodeForm::LLVM)
    return emitCode(module, machine, form);
  stream << module;
  return text;
}
