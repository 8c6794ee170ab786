// Code generation for Vulkan 1.2.

#ifndef MULTIRAMP_CODEGEN_SPIRV_SPIRVBACKEND_H
#define MULTIRAMP_CODEGEN_SPIRV_SPIRVBACKEND_H

#include "codegen/GPU/Backend.h"

#include <memory>

namespace multiramp {

std::unique_ptr<GPUBackend> createSPIRVBackend();

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_SPIRV_SPIRVBACKEND_H
