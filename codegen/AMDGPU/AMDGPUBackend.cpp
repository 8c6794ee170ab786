#include "codegen/AMDGPU/AMDGPUBackend.h"

#include "codegen/AMDGPU/CoarseAtomics.h"
#include "codegen/AMDGPU/LinkCodeObject.h"
#include "codegen/AMDGPU/MatrixOps.h"
#include "codegen/AMDGPU/Workarounds.h"
#include "codegen/Common/CodeGenPipeline.h"
#include "codegen/Common/MachineCode.h"
#include "codegen/GPU/LLVMBackend.h"
#include "lib/Support/Errors.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace mlir;
using namespace multiramp;

namespace {

/// Version 5 is the oldest that LLVM gives these hidden arguments in, and older
/// ROCm releases refuse version 6.
constexpr uint32_t kCodeObjectVersion = 500;
/// The hidden arguments begin with three group counts and three group sizes.
constexpr int32_t kGroupSizesOffset = 12;
constexpr unsigned kConstantSpace = 4;
constexpr int64_t kMaxGroupItems = 1024;

/// Optional passes whose time grows with the square of a kernel's length, if a
/// kernel is long enough for that to show.
SmallVector<StringRef> getSlowPasses(const llvm::Module &module) {
  constexpr unsigned longKernel = 8192;
  if (llvm::none_of(module, [](const llvm::Function &function) {
        return function.getInstructionCount() > longKernel;
      }))
    return {};
  return {"si-peephole-sdwa", "si-form-memory-clauses"};
}

class AMDGPUBackend final : public LLVMGPUBackend {
public:
  explicit AMDGPUBackend(const Target &target) : LLVMGPUBackend(target) {
    if (auto machine = createTargetMachine(target)) {
      const llvm::MCSubtargetInfo &chip = *(*machine)->getMCSubtargetInfo();
      hasMixedDot = chip.checkFeatures("+dot8-insts");
    }
  }

  Value query(KernelBuilder &b, GridQuery what,
              gpu::Dimension axis) const override {
    auto index = static_cast<int32_t>(axis);
    if (what == GridQuery::GroupCount)
      return hiddenArgument(b, b.getI32Type(), 4 * index);
    if (what == GridQuery::GroupSize)
      return LLVM::ZExtOp::create(
          b, b.getI32Type(),
          hiddenArgument(b, b.getI16Type(), kGroupSizesOffset + 2 * index));
    return call(b,
                Twine(what == GridQuery::LocalId
                          ? "llvm.amdgcn.workitem.id."
                          : "llvm.amdgcn.workgroup.id.") +
                    gpu::stringifyDimension(axis),
                b.getI32Type());
  }

  void groupBarrier(KernelBuilder &b) const override {
    barrier(b, "llvm.amdgcn.s.barrier", "workgroup");
  }

  void subgroupBarrier(KernelBuilder &b) const override {
    barrier(b, "llvm.amdgcn.wave.barrier", "wavefront");
  }

  Value shuffle(KernelBuilder &b, Value word, Value source,
                Value) const override {
    Value address = LLVM::ShlOp::create(b, source, int32(b, 2));
    return call(b, "llvm.amdgcn.ds.bpermute", b.getI32Type(), {address, word});
  }

  Value dot(KernelBuilder &b, PackedBytes lhs, PackedBytes rhs,
            Value acc) const override {
    auto flag = [&](bool value) -> Value {
      return LLVM::ConstantOp::create(b, b.getBoolAttr(value));
    };
    Value saturates = flag(false);
    auto alike = [&](StringRef name, Value left, Value start) {
      return call(b, name, b.getI32Type(), {left, rhs.word, start, saturates});
    };
    if (rhs.isUnsigned)
      return alike("llvm.amdgcn.udot4", lhs.word, acc);
    if (hasMixedDot)
      return call(b, "llvm.amdgcn.sudot4", b.getI32Type(),
                  {flag(!lhs.isUnsigned), lhs.word, flag(true), rhs.word, acc,
                   saturates});
    if (!lhs.isUnsigned)
      return alike("llvm.amdgcn.sdot4", lhs.word, acc);
    // An unsigned byte x is the signed byte x ^ 0x80, plus 128.
    Value tops = int32(b, static_cast<int32_t>(0x80808080));
    Value sum =
        alike("llvm.amdgcn.sdot4", LLVM::XOrOp::create(b, lhs.word, tops), acc);
    return LLVM::SubOp::create(b, sum,
                               alike("llvm.amdgcn.sdot4", tops, int32(b, 0)));
  }

private:
  static Value hiddenArgument(KernelBuilder &b, Type type, int32_t offset) {
    Type pointer = LLVM::LLVMPointerType::get(b.getContext(), kConstantSpace);
    Value address =
        LLVM::GEPOp::create(b, pointer, b.getI8Type(),
                            call(b, "llvm.amdgcn.implicitarg.ptr", pointer),
                            ArrayRef<LLVM::GEPArg>{offset});
    return LLVM::LoadOp::create(b, type, address);
  }

  /// The instruction only waits; the fences make writes visible.
  static void barrier(KernelBuilder &b, StringRef name, StringRef scope) {
    LLVM::FenceOp::create(b, LLVM::AtomicOrdering::release, scope);
    call(b, name, {});
    LLVM::FenceOp::create(b, LLVM::AtomicOrdering::acquire, scope);
  }

  void addMatrixPatterns(const LLVMTypeConverter &converter,
                         RewritePatternSet &patterns) const override {
    amdgpu::addMatrixPatterns(converter, patterns, target.machine.subgroupSize);
  }

  void markKernel(llvm::Function &entry,
                  const GridKernel &kernel) const override {
    entry.setCallingConv(llvm::CallingConv::AMDGPU_KERNEL);
    entry.getParent()->setModuleFlag(
        llvm::Module::Error, "amdhsa_code_object_version", kCodeObjectVersion);
    const std::optional<Size3> &size = kernel.groupSize;
    int64_t items = size ? size->x * size->y * size->z : kMaxGroupItems;
    entry.addFnAttr("amdgpu-flat-work-group-size",
                    llvm::formatv("1,{0}", items).str());
    entry.addFnAttr("uniform-work-group-size", "true");
    // The driver would otherwise set each of these up, and a buffer for host
    // calls needs PCIe atomics.
    for (StringRef service : {"hostcall-ptr", "heap-ptr", "multigrid-sync-arg",
                              "default-queue", "completion-action", "queue-ptr",
                              "dispatch-ptr", "dispatch-id", "lds-kernel-id"})
      entry.addFnAttr(("amdgpu-no-" + service).str());
  }

  StringRef getDeviceScope() const override { return "agent"; }

  void prepareKernel(llvm::Function &kernel,
                     const llvm::TargetMachine &machine) const override {
    amdgpu::avoidMiscompiles(kernel);
    amdgpu::addCoarseVariant(kernel, machine);
  }

  Result<std::string> emitCode(llvm::Module &module,
                               llvm::TargetMachine &machine,
                               GPUCodeForm form) const override {
    bool isBinary = form == GPUCodeForm::Binary;
    MULTIRAMP_LET(
        code,
        emitMachineCode(module, machine,
                        isBinary ? llvm::CodeGenFileType::ObjectFile
                                 : llvm::CodeGenFileType::AssemblyFile,
                        {.removed = getSlowPasses(module),
                         .createLatePass = amdgpu::createGuardProductsPass}));
    if (isBinary)
      return linkCodeObject(code);
    return std::move(code);
  }

  bool hasMixedDot = false;
};

} // namespace

std::unique_ptr<GPUBackend>
multiramp::createAMDGPUBackend(const Target &target) {
  return std::make_unique<AMDGPUBackend>(target);
}
