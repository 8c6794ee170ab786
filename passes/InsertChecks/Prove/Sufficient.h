#ifndef MULTIRAMP_PASSES_INSERTCHECKS_PROVE_SUFFICIENT_H
#define MULTIRAMP_PASSES_INSERTCHECKS_PROVE_SUFFICIENT_H

#include "lib/Ramp/Polynomial.h"

namespace multiramp::checks {

/// A condition under which something is certain to hold. It is a disjunction of
/// conjunctions of inequalities `p >= 0`, over the integers. To stay small it
/// drops alternatives, which leaves it sufficient.
class Sufficient {
public:
  using Conjunction = llvm::SmallVector<Polynomial, 2>;

  static Sufficient never() { return {}; }
  static Sufficient always() { return of({}); }
  static Sufficient nonNegative(const Polynomial &value) { return of({value}); }

  bool isNever() const { return alternatives.empty(); }
  bool isAlways() const { return !isNever() && alternatives.front().empty(); }
  llvm::ArrayRef<Conjunction> getAlternatives() const { return alternatives; }

  Sufficient &operator|=(const Sufficient &other);
  Sufficient &operator&=(const Sufficient &other);

private:
  static Sufficient of(Conjunction conjunction) {
    Sufficient result;
    result.alternatives.push_back(std::move(conjunction));
    return result;
  }
  void addAlternative(const Conjunction &conjunction);

  /// None implies another.
  llvm::SmallVector<Conjunction, 1> alternatives;
};

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_PROVE_SUFFICIENT_H
