// Inequalities that follow from loops, guards and the meaning of ops.

#ifndef MULTIRAMP_PASSES_INSERTCHECKS_PROVE_FACTS_H
#define MULTIRAMP_PASSES_INSERTCHECKS_PROVE_FACTS_H

#include "passes/InsertChecks/Prove/Integers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace multiramp::checks {

/// `value >= 0`, provided that each of `premises` is too, and that the readings
/// of `sources` equal their values.
struct Fact {
  Polynomial value;
  llvm::SmallVector<mlir::Value, 2> sources = {};
  llvm::SmallVector<Polynomial, 0> premises = {};
};
using Facts = llvm::SmallVector<Fact, 0>;

/// `lhs predicate rhs`, where the predicate is no "greater".
struct Comparison {
  mlir::arith::CmpIPredicate predicate;
  mlir::Value lhs, rhs;

  static Comparison of(mlir::arith::CmpIPredicate predicate, mlir::Value lhs,
                       mlir::Value rhs, bool truth);
  bool isUnsigned() const;
  /// The least that `rhs - lhs` can be, for an ordering.
  int64_t gap() const;
};

/// What `condition == truth` says, with one op taken off.
struct Connective {
  enum Kind : uint8_t { Opaque, Constant, Not, Both, Either, Compare };
  Kind kind = Opaque;
  mlir::Operation *op = nullptr;

  static Connective of(Integers &integers, mlir::Value condition, bool truth);
};

class FactFinder {
public:
  FactFinder(Integers &integers, Reading reading)
      : integers(integers), reading(reading) {}

  Facts ofCounter(const Counter &counter);
  Facts ofCondition(mlir::Value condition, bool truth);
  Facts ofComparison(const Comparison &comparison);
  /// What holds in `block` that does not hold around it.
  Facts ofBlock(mlir::Block *block);
  /// The bounds that its op puts on a variable. A divisor is taken not to be
  /// zero, since the call has failed otherwise.
  Facts ofVariable(const Symbol &variable);

private:
  Polynomial read(mlir::Value value) { return integers.read(value, reading); }

  Integers &integers;
  Reading reading;
};

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_PROVE_FACTS_H
