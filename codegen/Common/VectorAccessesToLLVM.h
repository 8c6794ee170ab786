#ifndef MULTIRAMP_CODEGEN_COMMON_VECTORACCESSESTOLLVM_H
#define MULTIRAMP_CODEGEN_COMMON_VECTORACCESSESTOLLVM_H

namespace mlir {
class LLVMTypeConverter;
class RewritePatternSet;
} // namespace mlir

namespace multiramp {

/// Dense loads and stores of 1-D vectors, masked or not. Upstream's patterns
/// give the same ops, but each makes an `LLVMContext` to find an alignment.
void addVectorAccessesToLLVMPatterns(const mlir::LLVMTypeConverter &converter,
                                     mlir::RewritePatternSet &patterns);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_COMMON_VECTORACCESSESTOLLVM_H
