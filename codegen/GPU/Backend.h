// What a GPU target implements. Everything else is shared: see GPUCompiler.h.

#ifndef MULTIRAMP_CODEGEN_GPU_BACKEND_H
#define MULTIRAMP_CODEGEN_GPU_BACKEND_H

#include "multiramp/Artifact.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp {

/// What the shared passes need to know of a GPU.
struct GPUTraits {
  /// The group size of planned launches, which every device must accept.
  int64_t groupSize = 128;
  /// The work-items whose accesses are coalesced.
  int64_t warpSize = 32;
  /// Each `warpSize` consecutive work-items are one sub-group, and
  /// `gpu.shuffle` works on i32.
  bool shuffles = false;
  /// The most lanes in a vector, or 0.
  int64_t maxLanes = 0;
  /// `math.fma` rounds once.
  bool hasFma = true;
  /// The forms of `mr.dot` that the target lowers itself, such as "u8s8x4".
  llvm::SmallVector<std::string> dots;
};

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

  virtual GPUTraits getTraits() const = 0;

  /// Compiles `module`, which it may destroy, and reports errors as
  /// diagnostics.
  ///
  /// The module has been through all passes. It holds only kernels, whose
  /// arguments lie as `layOutArguments` says. Their loops are `scf.for` and
  /// `scf.while`; they have no calls, and allocate only by static
  /// `memref.alloca` in the entry block. A vector access carries `alignment`
  /// where more than its element's is proved.
  ///
  /// `kernels` describes them, in order. The target adds the `features` and the
  /// `subgroupWidth` that its code needs.
  virtual mlir::FailureOr<std::string>
  emit(mlir::gpu::GPUModuleOp module, llvm::MutableArrayRef<GridKernel> kernels,
       GPUCodeForm form) const = 0;
};

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_BACKEND_H
