// The machines that code can be generated for, by name.

#ifndef MULTIRAMP_LIB_MACHINE_TARGET_H
#define MULTIRAMP_LIB_MACHINE_TARGET_H

#include "lib/Machine/Machine.h"
#include "multiramp/Result.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/TargetParser/Triple.h"

#include <string>

namespace multiramp {

enum class TargetKind { CPU, NVVM, AMDGPU, SPIRV };

struct Target {
  TargetKind kind = TargetKind::CPU;
  /// As the user wrote it, as in "host" or "sm_90".
  std::string name;
  /// LLVM's description of the machine; empty for SPIR-V.
  llvm::Triple triple;
  std::string cpu;
  /// As in "+avx2,-avx512f". For a CPU it includes all that `cpu` implies.
  std::string features;
  Machine machine;

  bool hasFeature(llvm::StringRef feature) const;
  /// The runtime's back end that runs the code, as in "cpu" or "cuda".
  llvm::StringRef getBackend() const;
};

/// The target called `name`, or an error that lists the valid names.
Result<Target> lookupTarget(llvm::StringRef name);

/// Registers the code generators of LLVM, once for the process.
void initializeLLVMTargets();

} // namespace multiramp

#endif // MULTIRAMP_LIB_MACHINE_TARGET_H
