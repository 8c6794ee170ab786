// What the GPU targets that go through LLVM IR share. Each gives a few
// instructions and conventions, and the rest is built on those.

#ifndef MULTIRAMP_CODEGEN_GPU_LLVMBACKEND_H
#define MULTIRAMP_CODEGEN_GPU_LLVMBACKEND_H

#include "codegen/Common/LowerToLLVM.h"
#include "codegen/GPU/Backend.h"
#include "lib/Machine/Target.h"

namespace llvm {
class Function;
class Module;
class TargetMachine;
} // namespace llvm

namespace multiramp {

// NVVM and AMDGPU number these alike.
inline constexpr unsigned kGlobalSpace = 1;
inline constexpr unsigned kLocalSpace = 3;

/// Four bytes in an i32, as one side of a dot product.
struct PackedBytes {
  mlir::Value word;
  bool isUnsigned;
};

class LLVMGPUBackend : public GPUBackend {
public:
  using KernelBuilder = mlir::ImplicitLocOpBuilder;
  enum class GridQuery { LocalId, GroupId, GroupSize, GroupCount };

  explicit LLVMGPUBackend(Target target) : target(std::move(target)) {}

  mlir::FailureOr<std::string> emit(mlir::gpu::GPUModuleOp module,
                                    llvm::MutableArrayRef<GridKernel> kernels,
                                    GPUCodeForm form) const final;

  // These emit ops of the LLVM dialect. All their values are i32.

  virtual mlir::Value query(KernelBuilder &b, GridQuery what,
                            mlir::gpu::Dimension axis) const = 0;
  virtual void groupBarrier(KernelBuilder &b) const = 0;
  virtual void subgroupBarrier(KernelBuilder &b) const = 0;
  /// `word` of the lane `source`. `members` has a bit for each of the first 32
  /// lanes that takes part, this one and `source` among them.
  virtual mlir::Value shuffle(KernelBuilder &b, mlir::Value word,
                              mlir::Value source,
                              mlir::Value members) const = 0;
  /// Only for the forms of the machine. If the signs differ, `lhs` is unsigned.
  virtual mlir::Value dot(KernelBuilder &b, PackedBytes lhs, PackedBytes rhs,
                          mlir::Value acc) const = 0;

  /// Calls an LLVM intrinsic. `result` may be null.
  static mlir::Value call(KernelBuilder &b, const llvm::Twine &name,
                          mlir::Type result, mlir::ValueRange operands = {});
  static mlir::Value int32(KernelBuilder &b, int32_t value);

  const Target target;

protected:
  /// Refuses a kernel that exceeds a limit which LLVM does not report itself.
  virtual Result<void> check(const GridKernel &) const { return {}; }
  /// Lowers those of the ops for matrix units that the machine has.
  virtual void addMatrixPatterns(const mlir::LLVMTypeConverter &converter,
                                 mlir::RewritePatternSet &patterns) const = 0;
  /// Gives an entry point its calling convention and attributes.
  virtual void markKernel(llvm::Function &entry,
                          const GridKernel &kernel) const = 0;
  /// LLVM's name for the scope of all work-items on a device.
  virtual llvm::StringRef getDeviceScope() const = 0;
  /// Rewrites an optimized kernel for the sake of the tools that follow. It may
  /// add variants of the kernel to the module.
  virtual void prepareKernel(llvm::Function &kernel,
                             const llvm::TargetMachine &machine) const = 0;
  /// The assembly, or the binary that a driver loads.
  virtual Result<std::string> emitCode(llvm::Module &module,
                                       llvm::TargetMachine &machine,
                                       GPUCodeForm form) const = 0;

private:
  Result<std::string> generate(llvm::Module &module,
                               llvm::TargetMachine &machine,
                               GPUCodeForm form) const;
};

/// Replaces the `gpu` and `mr` ops in `kernel` by the back end's instructions,
/// and adds to `description` what they need of a device.
void lowerGroupOps(mlir::gpu::GPUFuncOp kernel, const LLVMGPUBackend &backend,
                   GridKernel &description);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_LLVMBACKEND_H
