// The steps that turn what front ends emit into the core language. Each runs
// only if the program has something for it.

#ifndef MULTIRAMP_PASSES_IMPORT_CONVERT_CONVERT_H
#define MULTIRAMP_PASSES_IMPORT_CONVERT_CONVERT_H

#include "mlir/IR/BuiltinOps.h"

namespace multiramp::importing {

/// The dialects whose ops the steps create.
void addConversionDialects(mlir::DialectRegistry &registry);

/// Replaces the `index` dialect, LLVM's constants, and calls to the C library's
/// math functions.
void convertScalarOps(mlir::ModuleOp module);

/// Makes integer types signless. The signs of a function's parameters and
/// results remain as `mr.sign`.
void removeSigns(mlir::ModuleOp module);

/// Turns each region of several blocks into `scf` ops.
mlir::LogicalResult liftBranches(mlir::ModuleOp module);

/// Turns each `scf.while` that counts to a bound into an `scf.for`.
void raiseCountedLoops(mlir::ModuleOp module);

/// A complex number becomes two floats, and an array of them gains a last
/// dimension of 2. Tensors must be gone.
mlir::LogicalResult splitComplexNumbers(mlir::ModuleOp module);

} // namespace multiramp::importing

#endif // MULTIRAMP_PASSES_IMPORT_CONVERT_CONVERT_H
