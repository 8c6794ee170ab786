#ifndef MULTIRAMP_PASSES_PIPELINE_H
#define MULTIRAMP_PASSES_PIPELINE_H

#include "mlir/Pass/PassManager.h"

namespace multiramp {

/// What the vector passes need to know of a target.
struct VectorOptions {
  /// The width of a vector register.
  int64_t vectorBits = 256;
  /// How many there are. With 0, no tile is narrowed to fit them.
  int64_t vectorRegisters = 0;
  /// Whether several small tiles may run as one.
  bool interleave = false;
  /// The most lanes that a 1-D vector may have. With 0, there is no cap.
  int64_t maxLanes = 0;
  /// The forms of `mr.dot` that the target lowers itself, such as "u8s8x4".
  llvm::SmallVector<std::string> dots;
  /// Whether a store under a constant mask beats storing lanes one by one.
  bool maskedStores = true;
  /// Whether a gather beats loading lanes one by one.
  bool gathers = true;
  /// Whether each access gets a remark, besides each request.
  bool explainAccesses = true;
};

/// Adds the passes that follow simplify and plan-launches: from scalar loops
/// with requests to upstream ops on 1-D vectors.
void addVectorPasses(mlir::OpPassManager &passes, const VectorOptions &options);

/// Registers each pass, and `--mr-pipeline`.
void registerPasses();

} // namespace multiramp

#endif // MULTIRAMP_PASSES_PIPELINE_H
