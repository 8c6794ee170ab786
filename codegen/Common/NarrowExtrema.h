// For several targets, LLVM aborts on a minimum or maximum of f16 or bf16, or
// calls the math library. In f32 the result is the same.

#ifndef MULTIRAMP_CODEGEN_COMMON_NARROWEXTREMA_H
#define MULTIRAMP_CODEGEN_COMMON_NARROWEXTREMA_H

namespace llvm {
class Function;
class Type;
} // namespace llvm

namespace multiramp {

/// Computes in f32 each minimum and maximum, elementwise or as a reduction,
/// whose elements have the type `narrow`. The optimizer would undo this.
void widenExtrema(llvm::Function &function, llvm::Type *narrow);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_COMMON_NARROWEXTREMA_H
