#ifndef MULTIRAMP_PASSES_INSERTCHECKS_ACCESSES_CHECKER_H
#define MULTIRAMP_PASSES_INSERTCHECKS_ACCESSES_CHECKER_H

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace multiramp::checks {

/// Builds the checks of one op, in front of it.
class Checker : public mlir::ImplicitLocOpBuilder {
public:
  explicit Checker(mlir::Operation *op)
      : ImplicitLocOpBuilder(op->getLoc(), op), op(op) {}

  /// Fails the call unless all lanes of `holds` do. `complaint` follows the
  /// op's location and name, and has a `{}` for each of `values`.
  void require(mlir::Value holds, const llvm::Twine &complaint,
               mlir::ValueRange values = {});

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
};

/// Each checks `op`, if it is of that kind.
void checkArithmetic(mlir::Operation *op);
mlir::LogicalResult checkMemory(mlir::Operation *op);

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_ACCESSES_CHECKER_H
