#ifndef MULTIRAMP_CODEGEN_CPU_SPLITBLOCKS_H
#define MULTIRAMP_CODEGEN_CPU_SPLITBLOCKS_H

namespace llvm {
class Pass;
} // namespace llvm

namespace multiramp::cpu {

/// Cuts very long basic blocks, since selecting and scheduling instructions
/// takes time that is quadratic in their length. It must run just before the
/// selector, as earlier passes would join them again.
llvm::Pass *createSplitBlocksPass();

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_SPLITBLOCKS_H
