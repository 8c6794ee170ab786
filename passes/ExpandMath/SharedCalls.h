#ifndef MULTIRAMP_PASSES_EXPANDMATH_SHAREDCALLS_H
#define MULTIRAMP_PASSES_EXPANDMATH_SHAREDCALLS_H

#include "mlir/IR/BuiltinOps.h"

namespace multiramp::expandmath {

/// Where one block of a `func.func` has very many long math functions, replaces
/// them by calls, so that each is expanded and compiled once. The results keep
/// their bits. Kernels of a GPU have no calls, and are left alone.
void callRepeatedFunctions(mlir::ModuleOp module);

} // namespace multiramp::expandmath

#endif // MULTIRAMP_PASSES_EXPANDMATH_SHAREDCALLS_H
