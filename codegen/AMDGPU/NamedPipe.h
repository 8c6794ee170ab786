#ifndef MULTIRAMP_CODEGEN_AMDGPU_NAMEDPIPE_H
#define MULTIRAMP_CODEGEN_AMDGPU_NAMEDPIPE_H

#include "multiramp/Result.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <string>

namespace multiramp {

/// Calls `produce` with the path of a new named pipe, and gives the bytes that
/// it wrote there. A thread reads them meanwhile, so they may be many.
Result<std::string>
captureThroughPipe(llvm::function_ref<void(const char *path)> produce);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_AMDGPU_NAMEDPIPE_H
