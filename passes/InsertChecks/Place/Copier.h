#ifndef MULTIRAMP_PASSES_INSERTCHECKS_PLACE_COPIER_H
#define MULTIRAMP_PASSES_INSERTCHECKS_PLACE_COPIER_H

#include "lib/Transforms/Index.h"
#include "passes/InsertChecks/Prove/Integers.h"
#include "passes/InsertChecks/Prove/Sufficient.h"

#include "mlir/IR/IRMapping.h"

namespace multiramp::checks {

/// Computes in front of an op the values that the program computes inside it.
/// The copies cannot trap and make no poison, so they may run where the
/// originals would not.
class Copier {
public:
  /// For the function itself, that is at the start of its body.
  Copier(Integers &integers, mlir::Operation *anchor);

  /// The level of `value` is that of the place, or lower.
  mlir::Value get(mlir::Value value);
  Index getIndex(mlir::Value value);
  /// Modulo 2^64.
  Index evaluate(const Polynomial &value);
  /// The `i1` that says whether `test` holds. It is false where a variable is
  /// so large that the test would overflow.
  mlir::Value evaluate(const Sufficient &test);

  mlir::ImplicitLocOpBuilder b;
  mlir::IRMapping copies;

private:
  mlir::Value evaluateAll(llvm::ArrayRef<Polynomial> inequalities);

  Integers &integers;
  mlir::Operation *anchor;
};

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_PLACE_COPIER_H
