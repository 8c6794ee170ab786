// Keeps LLVM 22's AMDGPU back end from forms that it compiles wrongly or not at
// all. test/lit/AMDGPU/miscompiles.mlir has an example of each.

#ifndef MULTIRAMP_CODEGEN_AMDGPU_WORKAROUNDS_H
#define MULTIRAMP_CODEGEN_AMDGPU_WORKAROUNDS_H

namespace llvm {
class Function;
class Pass;
} // namespace llvm

namespace multiramp::amdgpu {

/// To be run after the optimizer, which would undo it.
void avoidMiscompiles(llvm::Function &kernel);

/// The same for the multiplications, some of which the code generator's own
/// passes create. It runs after those.
llvm::Pass *createGuardProductsPass();

} // namespace multiramp::amdgpu

#endif // MULTIRAMP_CODEGEN_AMDGPU_WORKAROUNDS_H
