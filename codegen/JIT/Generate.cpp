#include "codegen/JIT/Generate.h"

#include "codegen/CPU/CPUCompiler.h"
#include "codegen/GPU/GPUCompiler.h"
#include "codegen/SPIRV/SPIRVBackend.h"

using namespace mlir;
using namespace multiramp;

static LogicalResult refuseTarget(Program &program, const Target &target) {
  return emitError(UnknownLoc::get(program.module->getContext()))
         << "this build has no code generator for '" << target.name << "'";
}

FailureOr<Artifact> multiramp::generateArtifact(Program &program,
                                                const Target &target) {
  if (target.kind == TargetKind::CPU)
    return compileForCPU(program, target);
  if (target.kind == TargetKind::SPIRV)
    return compileForGPU(program, target, *createSPIRVBackend());
  return refuseTarget(program, target);
}

FailureOr<std::string> multiramp::generateForm(Program &program,
                                               const Target &target,
                                               OutputForm form) {
  if (target.kind == TargetKind::CPU)
    return emitForCPU(program, target, form);
  if (target.kind == TargetKind::SPIRV)
    return emitForGPU(program, target, *createSPIRVBackend(), form);
  return refuseTarget(program, target);
}
