// From a parsed program to an Artifact, for any GPU.

#ifndef MULTIRAMP_CODEGEN_GPU_GPUCOMPILER_H
#define MULTIRAMP_CODEGEN_GPU_GPUCOMPILER_H

#include "codegen/Common/Program.h"
#include "codegen/GPU/Backend.h"
#include "lib/Machine/Target.h"

namespace multiramp {

/// Runs all passes, which uses `program` up. Errors and remarks are
/// diagnostics.
mlir::FailureOr<Artifact> compileForGPU(PreparedProgram &program,
                                        const Target &target,
                                        const GPUBackend &backend);

/// The same, for the forms `MLIR`, `LLVM`, `Assembly` and `Binary`.
mlir::FailureOr<std::string> emitForGPU(PreparedProgram &program,
                                        const Target &target,
                                        const GPUBackend &backend,
                                        OutputForm form);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_GPUCOMPILER_H
