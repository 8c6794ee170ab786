#include "codegen/NVVM/NVVMBackend.h"

#include "codegen/Common/MachineCode.h"
#include "codegen/GPU/LLVMBackend.h"
#include "lib/Support/Errors.h"

#include "llvm/IR/Function.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace multiramp;

namespace {

constexpr uint32_t kMaxParameterBytes = 4096;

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

  void markKernel(llvm::Function &entry,
                  const GridKernel &kernel) const override {
    entry.setCallingConv(llvm::CallingConv::PTX_Kernel);
    if (const std::optional<Size3> &size = kernel.groupSize)
      entry.addFnAttr(
          "nvvm.maxntid",
          llvm::formatv("{0},{1},{2}", size->x, size->y, size->z).str());
  }

  StringRef getDeviceScope() const override { return "device"; }

  Result<std::string> emitBinary(llvm::Module &module,
                                 llvm::TargetMachine &machine) const override {
    return emitMachineCode(module, machine,
                           llvm::CodeGenFileType::AssemblyFile);
  }
};

} // namespace

std::unique_ptr<GPUBackend> multiramp::createNVVMBackend(const Target &target) {
  return std::make_unique<NVVMBackend>(target);
}
