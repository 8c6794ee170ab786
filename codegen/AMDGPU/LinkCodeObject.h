#ifndef MULTIRAMP_CODEGEN_AMDGPU_LINKCODEOBJECT_H
#define MULTIRAMP_CODEGEN_AMDGPU_LINKCODEOBJECT_H

#include "multiramp/Result.h"

#include <string>
#include <string_view>

namespace multiramp {

/// Links an AMDGPU object file in process, one call at a time.
Result<std::string> linkCodeObject(std::string_view object);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_AMDGPU_LINKCODEOBJECT_H
