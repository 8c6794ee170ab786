#ifndef MULTIRAMP_CODEGEN_AMDGPU_COARSEATOMICS_H
#define MULTIRAMP_CODEGEN_AMDGPU_COARSEATOMICS_H

namespace llvm {
class Function;
class TargetMachine;
} // namespace llvm

namespace multiramp::amdgpu {

/// Some atomic instructions do not work on fine-grained memory, which a wrapped
/// buffer may be, so LLVM uses a compare-and-swap loop in their place. If
/// `kernel` has such an atomic, this adds a copy of it that uses the
/// instruction. The runtime launches that copy on its own memory.
void addCoarseVariant(llvm::Function &kernel,
                      const llvm::TargetMachine &machine);

} // namespace multiramp::amdgpu

#endif // MULTIRAMP_CODEGEN_AMDGPU_COARSEATOMICS_H
