#ifndef MULTIRAMP_PASSES_PIPELINE_H
#define MULTIRAMP_PASSES_PIPELINE_H

#include "multiramp/FloatMode.h"
#include "multiramp/Result.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace multiramp {

struct PipelineOptions {
  /// As `JIT::compile` takes it. Without one, launches are not planned and math
  /// is not expanded, so that upstream's passes can lower the result.
  std::string target = {};
  /// As in `CompileOptions`.
  bool checked = false;
  bool requestLanes = false;
  bool asWritten = false;
  bool unchecked = false;
  FloatMode floatMode = FloatMode::Exact;
  bool noMatrixUnits = false;
  /// Promises that the input is in the core language already.
  bool isCore = false;

  /// These describe the machine if there is no target; see the passes' options.
  int64_t vectorBits = 256;
  int64_t vectorRegisters = 0;
  int64_t maxLanes = 0;

  /// Runs once the kernels are outlined, while they are still scalar.
  std::function<mlir::LogicalResult(mlir::ModuleOp)> afterPlanning = {};
};

/// Adds every step from scalar loops to upstream ops on 1-D vectors.
Result<void> buildPipeline(mlir::OpPassManager &passes,
                           const PipelineOptions &options);

/// Registers each pass, and `--mr-pipeline`.
void registerPasses();

} // namespace multiramp

#endif // MULTIRAMP_PASSES_PIPELINE_H
