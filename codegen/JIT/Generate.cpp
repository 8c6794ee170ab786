#include "codegen/JIT/Generate.h"

#include "codegen/CPU/CPUCompiler.h"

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
  return refuseTarget(program, target);
}

FailureOr<std::string> multiramp::generateForm(Program &program,
                                               const Target &target,
                                               OutputForm form) {
  if (target.kind == TargetKind::CPU)
    return emitForCPU(program, target, form);
  return refuseTarget(program, target);
}
