// Proves inequalities by eliminating variables, innermost first. In
//
//   for i in 0..n
//     for j in 0..i+1
//       a[j]
//
// the goal `size - 1 - j >= 0` and the fact `i - j >= 0` give the goal
// `size - 1 - i >= 0`, and then `size - n >= 0`. If `n` is the size, that is
// true. Otherwise it can be tested before the loops.

#ifndef MULTIRAMP_PASSES_INSERTCHECKS_PROVE_PROVER_H
#define MULTIRAMP_PASSES_INSERTCHECKS_PROVE_PROVER_H

#include "passes/InsertChecks/Prove/Facts.h"
#include "passes/InsertChecks/Prove/Sufficient.h"

#include <map>

namespace multiramp::checks {

class Prover {
public:
  /// The conditions that this gives mention only variables up to `level`.
  Prover(Integers &integers, Reading reading, unsigned level)
      : integers(integers), reading(reading), level(level),
        finder(integers, reading) {}

  /// Makes every proof take for granted that no op wraps.
  void ignoreOverflow() { mindsOverflow = false; }

  /// That `condition` is true whenever `block` runs and `given` hold.
  Sufficient proveTrue(mlir::Value condition, mlir::Block *block,
                       const Facts &given = {});
  /// That `value >= 0` whenever `block` runs.
  Sufficient proveNonNegative(const Polynomial &value, mlir::Block *block);
  /// That none of the ops that the reading of `value` sees through wraps.
  Sufficient proveExact(mlir::Value value);

private:
  /// What is known in a block, or in one case of a choice.
  struct Scope {
    const Scope *parent = nullptr;
    /// By their innermost variable.
    std::multimap<unsigned, Fact> facts = {};
    std::map<Polynomial, Sufficient, PolynomialOrder> proved = {};
  };

  Scope &scopeOf(mlir::Block *block);
  Scope extend(const Scope *parent, const Facts &facts);
  void assume(Scope &scope, const Fact &fact, unsigned projections);
  Facts boundsOn(const Symbol &variable, const Scope &scope);

  Sufficient prove(const Polynomial &goal, Scope &scope);
  Sufficient eliminate(const Polynomial &goal, const Symbol &variable,
                       Scope &scope);
  Sufficient useBound(const Polynomial &goal, const Polynomial &slope,
                      const Symbol &variable, const Fact &bound, Scope &scope);
  Sufficient splitCases(const Polynomial &goal, const Symbol &variable,
                        Scope &scope);
  Sufficient proveCondition(mlir::Value condition, bool truth, Scope &scope);
  Sufficient proveComparison(const Comparison &comparison, Scope &scope);
  Sufficient proveFits(mlir::Value value);
  void startQuery() { stepsLeft = maxSteps; }

  /// These bound the time and the stack of one query.
  static constexpr int maxSteps = 600;
  static constexpr int maxDepth = 40;

  Integers &integers;
  Reading reading;
  unsigned level;
  bool mindsOverflow = true;
  FactFinder finder;
  std::map<mlir::Block *, Scope> scopes;
  llvm::DenseMap<mlir::Value, Sufficient> exact;
  int stepsLeft = maxSteps;
  int depth = 0;
};

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_PROVE_PROVER_H
