#ifndef MULTIRAMP_CODEGEN_NVVM_MATRIXOPS_H
#define MULTIRAMP_CODEGEN_NVVM_MATRIXOPS_H

#include "codegen/Common/LowerToLLVM.h"

namespace multiramp::nvvm {

/// Lowers to `mma.sync`, `ldmatrix` and `cp.async`.
void addMatrixPatterns(const mlir::LLVMTypeConverter &converter,
                       mlir::RewritePatternSet &patterns);

} // namespace multiramp::nvvm

#endif // MULTIRAMP_CODEGEN_NVVM_MATRIXOPS_H
