#ifndef MULTIRAMP_TEST_FUZZ_BRANCHES_H
#define MULTIRAMP_TEST_FUZZ_BRANCHES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace multiramp::fuzz {

/// `program` with its loops and branches as blocks of `cf`, which have no
/// requests. Null if it has no such form that means the same.
mlir::OwningOpRef<mlir::ModuleOp> lowerToBranches(mlir::ModuleOp program);

} // namespace multiramp::fuzz

#endif // MULTIRAMP_TEST_FUZZ_BRANCHES_H
