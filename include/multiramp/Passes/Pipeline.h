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
  /// The most lanes that a 1-D vector may have. With 0, there is no cap.
  int64_t maxLanes = 0;
};

/// Adds the passes that follow simplify and plan-launches: from scalar loops
/// with requests to upstream ops on 1-D vectors.
void addVectorPasses(mlir::OpPassManager &passes, const VectorOptions &options);

/// Registers each pass, and `--mr-pipeline`.
void registerPasses();

} // namespace multiramp

#endif // MULTIRAMP_PASSES_PIPELINE_H
