// What a GPU target implements. Everything else is shared: see GPUCompiler.h.

#ifndef MULTIRAMP_CODEGEN_GPU_BACKEND_H
#define MULTIRAMP_CODEGEN_GPU_BACKEND_H

#include "multiramp/Artifact.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp {

/// What a device needs to shuffle values of `bytes` bytes.
inline Feature shuffleFeature(size_t bytes) {
  constexpr Feature features[] = {Feature::Shuffle8, Feature::Shuffle16,
                                  Feature::Shuffle32, Feature::Shuffle64};
  return features[llvm::Log2_64(bytes)];
}

enum class GPUCodeForm { LLVM, Assembly, Binary };

class GPUBackend {
public:
  virtual ~GPUBackend() = default;

  /// Compiles `module`, which it may destroy, and reports errors as
  /// diagnostics.
  ///
  /// The module has been through all passes. It holds only kernels, whose
  /// arguments lie as `layOutArguments` says. Their loops are `scf.for` and
  /// `scf.while`; they have no calls or checks, and allocate only by static
  /// `memref.alloca` in the entry block. Views have been through `expandViews`.
  /// A vector access carries `alignment` where more than its element's is
  /// proved.
  ///
  /// `kernels` describes them, in order. The target adds the `features` and the
  /// `subgroupWidth` that its code needs.
  virtual mlir::FailureOr<std::string>
  emit(mlir::gpu::GPUModuleOp module, llvm::MutableArrayRef<GridKernel> kernels,
       GPUCodeForm form) const = 0;

  /// As `CompileOptions::flushDenormals`. A target may ignore it.
  bool flushDenormals = false;
};

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_BACKEND_H
