#include "test/Simulator/Retarget.h"

#include "test/Simulator/Launch.h"
#include "test/Simulator/MatrixUnits.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

#include <bit>

using namespace llvm;

namespace multiramp::sim {
namespace {

constexpr uint64_t kWidestAccess = 16;

/// The instruction that an intrinsic stands for, if it sums in f32 or i32.
std::optional<MatrixInstruction> parseMatrixInstruction(StringRef name) {
  static const std::pair<MatrixInstruction::Family, Regex> patterns[] = {
      {MatrixInstruction::MMA,
       Regex(R"(^nvvm\.mma\.m(16)n(8)k(8|16|32)\.row\.col\.)"
             R"((f32\.f32|bf16|[su]8|[su]8\.[su]8)$)")},
      {MatrixInstruction::MFMA,
       Regex(R"(^amdgcn\.mfma\.[fi]32\.(16|32)x(16|32)x(8|16|32|64)\.?)"
             R"((f16|bf16|bf16\.1k|i8)$)")},
      {MatrixInstruction::WMMA,
       Regex(R"(^amdgcn\.wmma\.[fi]32\.(16)x(16)x(16)\.(f16|bf16|iu8)\.)")}};
  for (const auto &[family, pattern] : patterns) {
    SmallVector<StringRef> parts;
    if (!pattern.match(name, &parts))
      continue;
    auto size = [&](unsigned k) -> uint8_t {
      return std::stoi(parts[k].str());
    };
    StringRef types = parts[4];
    return MatrixInstruction{family,
                             size(1),
                             size(2),
                             size(3),
                             types.ends_with("8")     ? ElementType::I8
                             : types.contains("bf16") ? ElementType::BF16
                                                      : ElementType::F16,
                             !types.starts_with("u8"),
                             !types.ends_with("u8")};
  }
  return std::nullopt;
}

class HostRetargeter {
public:
  HostRetargeter(llvm::Module &module, ChipVendor vendor)
      : vendor(vendor), layout(module.getDataLayout()), b(module.getContext()) {
  }

  Status rewrite(Instruction &instruction) {
    b.SetInsertPoint(&instruction);
    ++site;
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      check(*load, 0, load->getType(),
            load->isAtomic() ? uint32_t{hooks::Atomic} : 0);
    else if (auto *store = dyn_cast<StoreInst>(&instruction))
      check(*store, 1, store->getValueOperand()->getType(),
            hooks::Writes | (store->isAtomic() ? uint32_t{hooks::Atomic} : 0));
    else if (auto *update = dyn_cast<AtomicRMWInst>(&instruction))
      check(*update, 0, update->getType(),
            hooks::Writes | hooks::Atomic |
                (update->hasMetadata("amdgpu.no.fine.grained.memory")
                     ? uint32_t{hooks::OnlyCoarse}
                     : 0));
    else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
      check(*swap, 0, swap->getNewValOperand()->getType(),
            hooks::Writes | hooks::Atomic);
    else if (auto *bulk = dyn_cast<MemIntrinsic>(&instruction))
      checkBulk(*bulk);
    else if (auto *call = dyn_cast<CallInst>(&instruction))
      return replace(*call);
    return {};
  }

private:
  template <typename T>
  Type *typeOf() {
    if constexpr (std::is_void_v<T>)
      return b.getVoidTy();
    else if constexpr (std::is_pointer_v<T>)
      return b.getPtrTy();
    else
      return b.getIntNTy(8 * sizeof(T));
  }

  /// Calls a function of this process by its address.
  template <typename Result, typename... Parameters>
  Value *call(Result (*hook)(Parameters...), SmallVector<Value *> arguments) {
    auto *type = FunctionType::get(
        typeOf<Result>(), SmallVector<Type *>{typeOf<Parameters>()...}, false);
    for (auto [argument, wanted] : zip_equal(arguments, type->params()))
      if (wanted->isIntegerTy())
        argument = b.CreateZExtOrTrunc(argument, wanted);
    Value *address = b.getInt64(reinterpret_cast<uintptr_t>(hook));
    return b.CreateCall(type, b.CreateIntToPtr(address, b.getPtrTy()),
                        arguments);
  }

  Value *number(uint64_t value) { return b.getInt64(value); }

  Value *toInteger(Value *pointer) {
    return b.CreatePtrToInt(pointer, b.getInt64Ty());
  }

  /// Memory through which a hook takes and gives registers.
  Value *getRegisterFile() {
    constexpr uint64_t kBytes = 256;
    Function *function = b.GetInsertBlock()->getParent();
    Value *&file = registerFiles[function];
    if (!file)
      file = IRBuilder<>(&function->front().front())
                 .CreateAlloca(b.getInt64Ty(), number(kBytes / 8));
    return file;
  }

  void redirect(Use &pointer, Value *size, Align alignment, uint32_t flags) {
    if (isa<AllocaInst>(getUnderlyingObject(pointer)))
      return;
    Type *type = pointer->getType();
    if (type->getPointerAddressSpace() == 1)
      flags |= hooks::OnlyGlobal;
    if (type->getPointerAddressSpace() == kSharedAddressSpace)
      flags |= hooks::OnlyShared;
    // Only AMD's global accesses may be wider than their alignment.
    uint64_t width = vendor == ChipVendor::AMD && !(flags & hooks::OnlyShared)
                         ? kWidestAccess
                         : std::min(alignment.value(), kWidestAccess);
    Value *host = call(hooks::access,
                       {toInteger(pointer), size, number(alignment.value()),
                        number(width), number(flags), number(site)});
    pointer.set(b.CreatePointerBitCastOrAddrSpaceCast(host, type));
  }

  template <typename Op>
  void check(Op &op, unsigned pointer, Type *type, uint32_t flags) {
    redirect(op.getOperandUse(pointer), number(layout.getTypeStoreSize(type)),
             op.getAlign(), flags);
  }

  void checkBulk(MemIntrinsic &bulk) {
    redirect(bulk.getRawDestUse(), bulk.getLength(),
             bulk.getDestAlign().valueOrOne(), hooks::Writes);
    if (auto *copy = dyn_cast<MemTransferInst>(&bulk))
      redirect(copy->getRawSourceUse(), bulk.getLength(),
               copy->getSourceAlign().valueOrOne(), 0);
  }

  Value *readRegister(StringRef name) {
    static const std::pair<StringRef, hooks::Register> prefixes[] = {
        {"nvvm.read.ptx.sreg.tid.", hooks::ThreadId},
        {"nvvm.read.ptx.sreg.ctaid.", hooks::BlockId},
        {"nvvm.read.ptx.sreg.ntid.", hooks::BlockSize},
        {"nvvm.read.ptx.sreg.nctaid.", hooks::GridSize},
        {"amdgcn.workitem.id.", hooks::ThreadId},
        {"amdgcn.workgroup.id.", hooks::BlockId}};
    for (auto [prefix, first] : prefixes)
      if (name.consume_front(prefix) && name >= "x")
        return call(hooks::readRegister, {number(first + name[0] - 'x')});
    if (name == "nvvm.read.ptx.sreg.laneid")
      return call(hooks::readRegister, {number(hooks::LaneId)});
    if (name == "amdgcn.implicitarg.ptr")
      return call(hooks::implicitArguments, {});
    return nullptr;
  }

  Value *synchronize(StringRef name, CallInst &op) {
    auto operand = [&](unsigned k) { return op.getArgOperand(k); };
    Value *everyLane = number(UINT64_MAX);
    if (name == "nvvm.barrier.cta.sync.aligned.all" ||
        name == "amdgcn.s.barrier")
      return call(hooks::barrier, {number(site)});
    if (name == "nvvm.bar.warp.sync")
      return call(hooks::warpBarrier, {operand(0), number(site)});
    if (name == "amdgcn.wave.barrier")
      return call(hooks::warpBarrier, {everyLane, number(site)});
    // 31 asks for the whole warp as one segment.
    if (name == "nvvm.shfl.sync.idx.i32" && operand(3) == b.getInt32(31))
      return call(hooks::shuffle,
                  {operand(0), operand(1), operand(2), number(site)});
    if (name == "amdgcn.ds.bpermute")
      return call(hooks::shuffle, {everyLane, operand(1),
                                   b.CreateLShr(operand(0), 2), number(site)});
    return nullptr;
  }

  Value *compute(StringRef name, CallInst &op) {
    auto operand = [&](unsigned k) { return op.getArgOperand(k); };
    auto dot = [&](bool isASigned, bool isBSigned) {
      return call(hooks::dot4, {operand(0), number(isASigned), operand(1),
                                number(isBSigned), operand(2)});
    };
    if (name.consume_front("nvvm.idp4a."))
      return dot(name.front() == 's', name.back() == 's');
    // AMD's last operand asks for saturation.
    if (op.arg_empty() || operand(op.arg_size() - 1) != b.getFalse())
      return nullptr;
    if (name == "amdgcn.sdot4" || name == "amdgcn.udot4")
      return dot(name == "amdgcn.sdot4", name == "amdgcn.sdot4");
    if (name == "amdgcn.sudot4")
      return call(hooks::dot4,
                  {operand(1), operand(0), operand(3), operand(2), operand(4)});
    return nullptr;
  }

  Value *copyAsynchronously(StringRef name, CallInst &op) {
    if (!name.consume_front("nvvm.cp.async."))
      return nullptr;
    if (name == "commit.group")
      return call(hooks::commitCopies, {});
    if (name == "wait.group")
      return call(hooks::awaitCopies, {op.getArgOperand(0)});
    if (name == "wait.all") {
      call(hooks::commitCopies, {});
      return call(hooks::awaitCopies, {number(0)});
    }
    unsigned size = 0;
    if (!(name.consume_front("ca.shared.global.") ||
          name.consume_front("cg.shared.global.")) ||
        name.consumeInteger(10, size))
      return nullptr;
    Value *target = toInteger(op.getArgOperand(0));
    return call(hooks::beginCopy,
                {target, toInteger(op.getArgOperand(1)), number(size),
                 name == ".s" ? op.getArgOperand(2) : number(size),
                 number(site)});
  }

  Value *loadMatrices(StringRef name, CallInst &op) {
    unsigned count = 0;
    if (!name.consume_front("nvvm.ldmatrix.sync.aligned.m8n8.x") ||
        name.consumeInteger(10, count))
      return nullptr;
    Value *words = getRegisterFile();
    call(hooks::loadMatrices,
         {words, toInteger(op.getArgOperand(0)), number(count),
          number(name.starts_with(".trans")), number(site)});
    return b.CreateAlignedLoad(op.getType(), words, Align(4));
  }

  Value *multiplyMatrices(StringRef name, CallInst &op) {
    std::optional<MatrixInstruction> unit = parseMatrixInstruction(name);
    if (!unit)
      return nullptr;
    SmallVector<Value *> fragments, modifiers;
    for (auto [k, operand] : enumerate(op.args()))
      (op.paramHasAttr(k, Attribute::ImmArg) ? modifiers : fragments)
          .push_back(operand);
    if (unit->family == MatrixInstruction::WMMA && !modifiers.empty()) {
      unit->isASigned = modifiers[0] == b.getTrue();
      unit->isBSigned = modifiers[1] == b.getTrue();
      modifiers.erase(modifiers.begin(), modifiers.begin() + 2);
    }
    // The others ask for broadcasts or for saturation.
    if (!all_of(modifiers,
                [](Value *v) { return cast<Constant>(v)->isZeroValue(); }))
      return nullptr;

    Value *registers = getRegisterFile();
    uint64_t end = 0;
    for (Value *fragment : fragments) {
      b.CreateAlignedStore(fragment, b.CreatePtrAdd(registers, number(end)),
                           Align(4));
      end += layout.getTypeStoreSize(fragment->getType());
    }
    uint64_t startOfSums = (unit->countElements(MatrixInstruction::A) +
                            unit->countElements(MatrixInstruction::B)) *
                           byteSize(unit->type);
    if (end != startOfSums + (4 * unit->countElements(MatrixInstruction::C)))
      return nullptr;
    call(hooks::multiplyMatrices,
         {number(std::bit_cast<uint64_t>(*unit)), registers, number(site)});
    return b.CreateAlignedLoad(
        op.getType(), b.CreatePtrAdd(registers, number(startOfSums)), Align(4));
  }

  /// A host without f16 arithmetic would round twice, through f32.
  void fuseInDouble(CallInst &op) {
    Type *wide = op.getType()->getWithNewType(b.getDoubleTy());
    SmallVector<Value *> operands;
    for (Value *operand : op.args())
      operands.push_back(b.CreateFPExt(operand, wide));
    op.replaceAllUsesWith(b.CreateFPTrunc(
        b.CreateIntrinsic(wide, Intrinsic::fma, operands), op.getType()));
    op.eraseFromParent();
  }

  Status replace(CallInst &op) {
    // An empty statement only hides its operand from the code generator.
    if (auto *assembly = dyn_cast<InlineAsm>(op.getCalledOperand());
        assembly && assembly->getAsmString().empty() &&
        assembly->getConstraintString() == "=v,0") {
      op.replaceAllUsesWith(op.getArgOperand(0));
      op.eraseFromParent();
      return {};
    }
    if (op.getIntrinsicID() == Intrinsic::fma &&
        op.getType()->getScalarType()->isHalfTy()) {
      fuseInDouble(op);
      return {};
    }
    Function *callee = op.getCalledFunction();
    if (!callee)
      return {InvalidImage,
              "the kernel has inline assembly or an indirect call"};
    op.setCallingConv(CallingConv::C);
    StringRef name = callee->getName();
    bool isTrap = callee->getIntrinsicID() == Intrinsic::trap;
    if (!callee->isDeclaration() ||
        (callee->isIntrinsic() && !callee->isTargetIntrinsic() && !isTrap))
      return {};

    name.consume_front("llvm.");
    Value *result = isTrap ? call(hooks::trap, {}) : readRegister(name);
    result = result ? result : synchronize(name, op);
    result = result ? result : copyAsynchronously(name, op);
    result = result ? result : loadMatrices(name, op);
    result = result ? result : multiplyMatrices(name, op);
    result = result ? result : compute(name, op);
    if (!result)
      return {InvalidImage, "cannot simulate " + callee->getName().str()};
    if (op.getType()->isPointerTy())
      result = b.CreatePointerBitCastOrAddrSpaceCast(result, op.getType());
    op.replaceAllUsesWith(result);
    op.eraseFromParent();
    return {};
  }

  ChipVendor vendor;
  const DataLayout &layout;
  IRBuilder<> b;
  uint32_t site = 0;
  DenseMap<Function *, Value *> registerFiles;
};

} // namespace

Status retarget(llvm::Module &module, ChipVendor vendor) {
  HostRetargeter rewriter(module, vendor);
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.setCallingConv(CallingConv::C);
    function.setAttributes({});
    for (Instruction *instruction :
         to_vector(make_pointer_range(instructions(function))))
      if (Status status = rewriter.rewrite(*instruction); status.failed())
        return status;
  }
  return {};
}

} // namespace multiramp::sim
