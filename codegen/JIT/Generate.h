// Hands a program to the code generator of its target.

#ifndef MULTIRAMP_CODEGEN_JIT_GENERATE_H
#define MULTIRAMP_CODEGEN_JIT_GENERATE_H

#include "codegen/CPU/CodeGenerator.h"
#include "codegen/Common/Program.h"
#include "lib/Machine/Target.h"
#include "multiramp/Artifact.h"

namespace multiramp {

// Both consume the program's IR, and report errors and remarks as diagnostics.

mlir::FailureOr<Artifact> generateArtifact(PreparedProgram &program,
                                           const Target &target,
                                           cpu::CodeGenerators &generators);

/// For every form but `OutputForm::Artifact`.
mlir::FailureOr<std::string> generateForm(PreparedProgram &program,
                                          const Target &target,
                                          cpu::CodeGenerators &generators,
                                          OutputForm form);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_JIT_GENERATE_H
