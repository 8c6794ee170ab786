#ifndef MULTIRAMP_CODEGEN_JIT_LINKER_H
#define MULTIRAMP_CODEGEN_JIT_LINKER_H

#include "codegen/JIT/Symbols.h"
#include "multiramp/Artifact.h"
#include "multiramp/Options.h"

#include <memory>

namespace multiramp {

/// Links the object file of a CPU artifact into this process, until the result
/// is destroyed. Refuses code that this processor cannot run.
Result<std::shared_ptr<const LinkedCode>>
linkArtifact(const Artifact &artifact, SymbolListeners listeners = {});

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_JIT_LINKER_H
