#ifndef MULTIRAMP_LIB_TRANSFORMS_PROBE_H
#define MULTIRAMP_LIB_TRANSFORMS_PROBE_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"

namespace multiramp {

/// Builds straight-line code that tells whether one iteration of a search can
/// be skipped, since it would change nothing. It writes no memory.
class Probe {
public:
  /// What the condition of a branch is known to be.
  using OutcomeOf = llvm::function_ref<std::optional<bool>(mlir::Value)>;

  enum class Checks {
    /// The probe runs only where the iteration would, so it keeps its checks.
    Kept,
    /// A check that would fail stops the probe, and guards the loads after it.
    Stop,
  };

  Probe(mlir::ImplicitLocOpBuilder &b, Checks checks, OutcomeOf outcomeOf);

  /// Copies what `block` computes. Fails if it always does more than that.
  mlir::LogicalResult copy(mlir::Block &block);
  void stopIf(mlir::Value condition);
  void stopUnless(mlir::Value condition);
  /// Stops on each path on which `value` is not one for which `isExpected`
  /// holds.
  void expect(mlir::Value value,
              llvm::function_ref<bool(mlir::Value)> isExpected);
  /// Stops wherever `value` may differ from `expected`.
  void expect(mlir::Value value, mlir::Value expected);
  /// Gives the `i1` that says that the iteration cannot be skipped.
  mlir::Value finish();

  /// From the scalar code to the probe. An op that has an entry is not copied.
  mlir::IRMapping copies;

private:
  mlir::LogicalResult copyBranch(mlir::scf::IfOp branch);
  void copyLoad(mlir::Operation *load);
  void copyArithmetic(mlir::Operation *op);
  mlir::Value truth(bool value);

  mlir::ImplicitLocOpBuilder &b;
  Checks checks;
  OutcomeOf outcomeOf;
  mlir::Value stop;
  llvm::SmallVector<mlir::Operation *> arithmetic;
  /// Whether all checks so far hold, or null.
  mlir::Value isChecked;
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_TRANSFORMS_PROBE_H
