#include "codegen/JIT/Generate.h"

#include "codegen/AMDGPU/AMDGPUBackend.h"
#include "codegen/CPU/CPUCompiler.h"
#include "codegen/GPU/GPUCompiler.h"
#include "codegen/NVVM/NVVMBackend.h"
#include "codegen/SPIRV/SPIRVBackend.h"

using namespace mlir;
using namespace multiramp;

static std::unique_ptr<GPUBackend> createBackendFor(const Target &target) {
  if (target.kind == TargetKind::NVVM)
    return createNVVMBackend(target);
  if (target.kind == TargetKind::AMDGPU)
    return createAMDGPUBackend(target);
  return createSPIRVBackend();
}

static std::unique_ptr<GPUBackend>
createGPUBackend(const PreparedProgram &program, const Target &target) {
  std::unique_ptr<GPUBackend> backend = createBackendFor(target);
  backend->flushDenormals = program.flushDenormals;
  return backend;
}

FailureOr<Artifact>
multiramp::generateArtifact(PreparedProgram &program, const Target &target,
                            cpu::CodeGenerators &generators) {
  if (target.kind == TargetKind::CPU)
    return compileForCPU(program, target, generators);
  return compileForGPU(program, target, *createGPUBackend(program, target));
}

FailureOr<std::string> multiramp::generateForm(PreparedProgram &program,
                                               const Target &target,
                                               cpu::CodeGenerators &generators,
                                               OutputForm form) {
  if (target.kind == TargetKind::CPU)
    return emitForCPU(program, target, generators, form);
  return emitForGPU(program, target, *createGPUBackend(program, target), form);
}
