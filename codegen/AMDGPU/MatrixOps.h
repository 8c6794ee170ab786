#ifndef MULTIRAMP_CODEGEN_AMDGPU_MATRIXOPS_H
#define MULTIRAMP_CODEGEN_AMDGPU_MATRIXOPS_H

#include "codegen/Common/LowerToLLVM.h"

namespace multiramp::amdgpu {

/// Lowers `mr.contract` to MFMA in waves of 64, and to WMMA in waves of 32.
void addMatrixPatterns(const mlir::LLVMTypeConverter &converter,
                       mlir::RewritePatternSet &patterns, int64_t waveSize);

} // namespace multiramp::amdgpu

#endif // MULTIRAMP_CODEGEN_AMDGPU_MATRIXOPS_H
