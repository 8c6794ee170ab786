#ifndef MULTIRAMP_CODEGEN_COMMON_RUNPASSES_H
#define MULTIRAMP_CODEGEN_COMMON_RUNPASSES_H

#include "codegen/Common/Program.h"
#include "lib/Machine/Target.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace multiramp {

/// Runs the passes that `addPasses` adds, and verifies what they leave.
mlir::LogicalResult
runPasses(mlir::ModuleOp module,
          llvm::function_ref<void(mlir::OpPassManager &)> addPasses);

/// Runs the whole pipeline for `target`. See `PipelineOptions::afterPlanning`.
mlir::LogicalResult runPipeline(
    PreparedProgram &program, const Target &target,
    std::function<mlir::LogicalResult(mlir::ModuleOp)> afterPlanning = {});

/// The text of `op`, as `ir-opt` would print it.
std::string printIR(mlir::Operation *op);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_COMMON_RUNPASSES_H
