#ifndef MULTIRAMP_CODEGEN_COMMON_ATOMICSTOLLVM_H
#define MULTIRAMP_CODEGEN_COMMON_ATOMICSTOLLVM_H

namespace mlir {
class LLVMTypeConverter;
class RewritePatternSet;
} // namespace mlir

namespace multiramp {

/// Lowers `mr.compare_and_swap` and `memref.generic_atomic_rmw` for every
/// element type. LLVM's `cmpxchg` takes only integers of whole bytes.
void addAtomicsToLLVMPatterns(const mlir::LLVMTypeConverter &converter,
                              mlir::RewritePatternSet &patterns);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_COMMON_ATOMICSTOLLVM_H
