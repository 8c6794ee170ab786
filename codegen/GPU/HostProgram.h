#ifndef MULTIRAMP_CODEGEN_GPU_HOSTPROGRAM_H
#define MULTIRAMP_CODEGEN_GPU_HOSTPROGRAM_H

#include "codegen/Common/ProfiledNests.h"
#include "lib/Runtime/HostProgram/Program.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp {

/// Translates the host code that plan-launches leaves in `function`. A dispatch
/// names its kernel by its position in `kernels`. The views in `function` are
/// expanded in place. `globals` gets the contents of those that it uses.
mlir::FailureOr<host::Bytecode>
emitHostProgram(mlir::func::FuncOp function,
                llvm::ArrayRef<mlir::gpu::GPUFuncOp> kernels,
                const ProfiledNests &nests, std::vector<SharedBytes> &globals);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_HOSTPROGRAM_H
