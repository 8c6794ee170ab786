// Code generation for NVIDIA GPUs: PTX, which the driver assembles.

#ifndef MULTIRAMP_CODEGEN_NVVM_NVVMBACKEND_H
#define MULTIRAMP_CODEGEN_NVVM_NVVMBACKEND_H

#include "codegen/GPU/Backend.h"
#include "lib/Machine/Target.h"

#include <memory>

namespace multiramp {

std::unique_ptr<GPUBackend> createNVVMBackend(const Target &target);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_NVVM_NVVMBACKEND_H
