#ifndef MULTIRAMP_CODEGEN_GPU_HOSTARITHMETIC_H
#define MULTIRAMP_CODEGEN_GPU_HOSTARITHMETIC_H

#include "lib/Runtime/HostProgram/Builder.h"

#include "mlir/IR/Operation.h"

namespace multiramp {

/// Emits a scalar `arith` op into a host program. Nothing for any other op.
std::optional<host::ScalarRegister>
emitHostArithmetic(host::BytecodeWriter &builder, mlir::Operation *op,
                   llvm::ArrayRef<host::ScalarRegister> operands);

/// The bits of an integer or float constant.
uint64_t bitsOf(mlir::Attribute constant);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_HOSTARITHMETIC_H
