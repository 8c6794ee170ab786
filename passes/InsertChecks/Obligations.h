#ifndef MULTIRAMP_PASSES_INSERTCHECKS_OBLIGATIONS_H
#define MULTIRAMP_PASSES_INSERTCHECKS_OBLIGATIONS_H

#include "mlir/IR/Operation.h"

namespace multiramp::checks {

/// What one `mr.check` is for.
struct Obligation {
  enum Kind : uint8_t {
    /// The program's own check. No option removes it unless it was a
    /// `cf.assert`.
    Assertion,
    /// A condition with no particular form.
    Condition,
    /// The check's first value is below its second, without sign.
    Subscript,
    /// It holds if no op that gives the check's values wraps.
    Overflow,
  };
  Kind kind = Assertion;
  /// The access or the view that needs the check.
  llvm::SmallVector<mlir::Operation *, 1> guarded = {};
  /// For a range of subscripts. It takes the size, the least and the greatest.
  std::string rangeMessage = {};
};

struct Obligations {
  llvm::DenseMap<mlir::Operation *, Obligation> ofCheck;
  /// Loops that hold only checks, and stand for the elements of one op. A
  /// closed form replaces them in every mode.
  llvm::DenseSet<mlir::Operation *> elementLoops;

  void erase(mlir::Operation *check) {
    ofCheck.erase(check);
    check->erase();
  }
};

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_OBLIGATIONS_H
