#include "codegen/NVVM/NVVMBackend.h"

#include "codegen/Common/CodeGenPipeline.h"
#include "codegen/GPU/LLVMBackend.h"
#include "codegen/NVVM/MatrixOps.h"
#include "lib/Support/Errors.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace multiramp;

namespace {

constexpr uint32_t kMaxParameterBytes = 4096;

/// Whether `product` multiplies f32, and it or a user lacks `contract`.
bool mustBeRounded(const llvm::Instruction &product) {
  auto allowsFusion = [](const llvm::User *user) {
    const auto *op = dyn_cast<llvm::FPMathOperator>(user);
    return op && !isa<llvm::PHINode, llvm::SelectInst>(op) &&
           op->hasAllowContract();
  };
  return product.getOpcode() == llvm::Instruction::FMul &&
         product.getType()->getScalarType()->isFloatTy() &&
         !(allowsFusion(&product) &&
           llvm::all_of(product.users(), allowsFusion));
}

/// From sm_100 on, LLVM multiplies and adds pairs of f32. ptxas 13.0 ignores
/// the `.rn` by which those instructions forbid fusion. It respects that of a
/// scalar multiplication, which has one unless it allows contraction.
void keepRounding(llvm::Instruction &product) {
  product.setHasAllowContract(false);
  auto *type = dyn_cast<llvm::FixedVectorType>(product.getType());
  if (!type)
    return;
  llvm::IRBuilder<> b(&product);
  llvm::Value *lanes = llvm::PoisonValue::get(type);
  for (unsigned lane : llvm::seq(type->getNumElements())) {
    llvm::Value *lhs = b.CreateExtractElement(product.getOperand(0), lane);
    llvm::Value *rhs = b.CreateExtractElement(product.getOperand(1), lane);
    lanes =
        b.CreateInsertElement(lanes, b.CreateFMulFMF(lhs, rhs, &product), lane);
  }
  product.replaceAllUsesWith(lanes);
  product.eraseFromParent();
}

class NVVMBackend final : public LLVMGPUBackend {
public:
  using LLVMGPUBackend::LLVMGPUBackend;

  Value query(KernelBuilder &b, GridQuery what,
              gpu::Dimension axis) const override {
    constexpr StringLiteral registers[] = {"tid", "ctaid", "ntid", "nctaid"};
    return call(b,
                "llvm.nvvm.read.ptx.sreg." + registers[static_cast<int>(what)] +
                    "." + gpu::stringifyDimension(axis),
                b.getI32Type());
  }

  void groupBarrier(KernelBuilder &b) const override {
    call(b, "llvm.nvvm.barrier.cta.sync.aligned.all", {}, int32(b, 0));
  }

  // It does not wait for the lanes that a partial warp lacks.
  void subgroupBarrier(KernelBuilder &b) const override {
    call(b, "llvm.nvvm.bar.warp.sync", {}, int32(b, -1));
  }

  Value shuffle(KernelBuilder &b, Value word, Value source,
                Value members) const override {
    return call(b, "llvm.nvvm.shfl.sync.idx.i32", b.getI32Type(),
                {members, word, source, /*lastLane=*/int32(b, 31)});
  }

  Value dot(KernelBuilder &b, PackedBytes lhs, PackedBytes rhs,
            Value acc) const override {
    auto sign = [](PackedBytes bytes) {
      return bytes.isUnsigned ? ".u" : ".s";
    };
    return call(b, Twine("llvm.nvvm.idp4a") + sign(lhs) + sign(rhs),
                b.getI32Type(), {lhs.word, rhs.word, acc});
  }

private:
  Result<void> check(const GridKernel &kernel) const override {
    if (kernel.localBytes > target.machine.localBytes)
      return makeError(
          "the kernel has {} bytes of local memory, but the most on {} is {}",
          kernel.localBytes, target.name, target.machine.localBytes);
    if (kernel.argumentBytes > kMaxParameterBytes)
      return makeError(
          "the kernel has {} bytes of arguments, but the most on {} is {}",
          kernel.argumentBytes, target.name, kMaxParameterBytes);
    return {};
  }

  void addMatrixPatterns(const LLVMTypeConverter &converter,
                         RewritePatternSet &patterns) const override {
    nvvm::addMatrixPatterns(converter, patterns);
  }

  void markKernel(llvm::Function &entry,
                  const GridKernel &kernel) const override {
    entry.setCallingConv(llvm::CallingConv::PTX_Kernel);
    if (const std::optional<Size3> &size = kernel.groupSize)
      entry.addFnAttr(
          "nvvm.maxntid",
          llvm::formatv("{0},{1},{2}", size->x, size->y, size->z).str());
  }

  StringRef getDeviceScope() const override { return "device"; }

  void prepareKernel(llvm::Function &kernel,
                     const llvm::TargetMachine &) const override {
    auto products = llvm::to_vector(llvm::make_pointer_range(
        llvm::make_filter_range(llvm::instructions(kernel), mustBeRounded)));
    for (llvm::Instruction *product : products)
      keepRounding(*product);
  }

  Result<std::string> emitCode(llvm::Module &module,
                               llvm::TargetMachine &machine,
                               GPUCodeForm) const override {
    return emitMachineCode(module, machine,
                           llvm::CodeGenFileType::AssemblyFile);
  }
};

} // namespace

std::unique_ptr<GPUBackend> multiramp::createNVVMBackend(const Target &target) {
  return std::make_unique<NVVMBackend>(target);
}
