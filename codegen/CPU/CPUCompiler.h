// From a program to an object file with the calling convention of
// lib/Runtime/CPU/Abi.h.

#ifndef MULTIRAMP_CODEGEN_CPU_CPUCOMPILER_H
#define MULTIRAMP_CODEGEN_CPU_CPUCOMPILER_H

#include "codegen/CPU/CodeGenerator.h"
#include "codegen/Common/Program.h"
#include "lib/Machine/Target.h"
#include "multiramp/Artifact.h"

namespace multiramp {

// Both consume the program's IR, and report errors and remarks as diagnostics.

mlir::FailureOr<Artifact> compileForCPU(PreparedProgram &program,
                                        const Target &target,
                                        cpu::CodeGenerators &generators);

/// For every form but `OutputForm::Artifact`.
mlir::FailureOr<std::string> emitForCPU(PreparedProgram &program,
                                        const Target &target,
                                        cpu::CodeGenerators &generators,
                                        OutputForm form);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_CPU_CPUCOMPILER_H
