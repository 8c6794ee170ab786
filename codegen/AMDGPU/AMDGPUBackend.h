// Code generation for AMD GPUs: a code object, linked in process.

#ifndef MULTIRAMP_CODEGEN_AMDGPU_AMDGPUBACKEND_H
#define MULTIRAMP_CODEGEN_AMDGPU_AMDGPUBACKEND_H

#include "codegen/GPU/Backend.h"
#include "lib/Machine/Target.h"

#include <memory>

namespace multiramp {

std::unique_ptr<GPUBackend> createAMDGPUBackend(const Target &target);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_AMDGPU_AMDGPUBACKEND_H
