#ifndef MULTIRAMP_PASSES_INSERTCHECKS_INSERT_CHECKER_H
#define MULTIRAMP_PASSES_INSERTCHECKS_INSERT_CHECKER_H

#include "passes/InsertChecks/Insert/Layouts.h"
#include "passes/InsertChecks/Obligations.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace multiramp::checks {

/// Builds the checks of one op, in front of it.
class Checker : public mlir::ImplicitLocOpBuilder {
public:
  Checker(mlir::Operation *op, Obligations &obligations)
      : ImplicitLocOpBuilder(op->getLoc(), op), op(op),
        obligations(obligations) {}

  /// Fails the call unless all lanes of `holds` do. `complaint` follows the
  /// op's location and name, and has a `{}` for each of `values`. Gives null
  /// if no check is needed.
  Obligation *require(mlir::Value holds, const llvm::Twine &complaint,
                      mlir::ValueRange values = {});
  /// `complaint`, after the op's location and name.
  std::string toMessage(const llvm::Twine &complaint) const;
  /// The checks that `body` builds are for each number below `count`.
  void forEach(mlir::Value count, llvm::function_ref<void(mlir::Value)> body);

  /// These take scalars and vectors, and spread a scalar over the other's
  /// lanes.
  template <typename Op>
  mlir::Value apply(mlir::Value lhs, mlir::Value rhs) {
    lhs = spreadLike(lhs, rhs);
    return createOrFold<Op>(lhs, spreadLike(rhs, lhs));
  }
  mlir::Value compare(mlir::arith::CmpIPredicate predicate, mlir::Value lhs,
                      mlir::Value rhs);
  mlir::Value spreadLike(mlir::Value value, mlir::Value model);

  /// A scalar of the element type of `type`.
  mlir::Value constant(mlir::Type type, int64_t value);
  mlir::Value index(int64_t value) { return constant(getIndexType(), value); }
  mlir::Value toIndex(mlir::Value integers);
  /// The largest lane, without sign.
  mlir::Value largest(mlir::Value lanes);

private:
  mlir::Operation *op;
  Obligations &obligations;
};

/// Each puts checks in front of the ops of `function` that need them.
void checkArithmetic(mlir::Operation *function, Obligations &obligations);
void checkLifetimes(mlir::Operation *function, Obligations &obligations);
void checkMemory(mlir::Operation *function, Obligations &obligations,
                 Layouts &layouts);

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_INSERT_CHECKER_H
