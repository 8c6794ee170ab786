#ifndef MULTIRAMP_LIB_RAMP_POLYNOMIAL_H
#define MULTIRAMP_LIB_RAMP_POLYNOMIAL_H

#include "lib/Ramp/Interval.h"
#include "lib/Ramp/Residue.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/LogicalResult.h"
#include "llvm/Support/raw_ostream.h"

#include <compare>
#include <memory>
#include <optional>

namespace multiramp {

class Polynomial;

/// An integer that is opaque to the algebra: a variable, or a quotient that
/// does not simplify. It may have a known range and residue.
class Symbol {
public:
  /// Variables with the same `id` are the same variable, and must be given the
  /// same range and residue.
  static Symbol variable(unsigned id, Interval range = {},
                         Residue residue = {});

  bool isVariable() const;
  unsigned id() const;

  /// A symbol that is not a variable stands for floor(dividend / divisor).
  const Polynomial &dividend() const;
  int64_t divisor() const;

  Interval range() const;
  Residue residue() const;

  std::strong_ordering operator<=>(const Symbol &other) const;
  bool operator==(const Symbol &other) const { return (*this <=> other) == 0; }

private:
  friend class Polynomial;
  struct Node;
  explicit Symbol(std::shared_ptr<const Node> node) : node(std::move(node)) {}
  static Symbol quotient(const Polynomial &dividend, int64_t divisor);

  std::shared_ptr<const Node> node;
};

/// `coefficient` times the product of `factors`, which are sorted.
struct Term {
  int64_t coefficient;
  llvm::SmallVector<Symbol, 2> factors;
};

/// A constant plus a sum of terms, over the integers. Terms are sorted and have
/// distinct factors and no zero coefficient, so equal polynomials compare
/// equal.
///
/// If the result of an operation does not fit, because a coefficient exceeds 64
/// bits or there are too many terms, it is an invalid polynomial, which
/// propagates like a NaN. Nothing is known about an invalid polynomial: it is
/// not a constant, and it equals nothing.
class Polynomial {
public:
  Polynomial(int64_t constant = 0);
  Polynomial(const Symbol &symbol);
  Polynomial(const Term &term);

  bool isValid() const { return valid; }
  llvm::ArrayRef<Term> terms() const { return sortedTerms; }
  int64_t constantTerm() const { return constant; }
  std::optional<int64_t> asConstant() const;

  Interval range() const;
  Residue residue() const;

  /// Rounds toward minus infinity. `divisor` is positive.
  Polynomial floorDiv(int64_t divisor) const;
  /// The result is between 0 and `divisor` - 1.
  Polynomial mod(int64_t divisor) const;

  /// Whether any variable, including those inside quotients, satisfies
  /// `predicate`.
  bool mentions(llvm::function_ref<bool(const Symbol &)> predicate) const;
  /// The `c` for which this is `c * variable + rest`, where neither part
  /// mentions `variable`. Fails if there is none.
  llvm::FailureOr<Polynomial> coefficientOf(const Symbol &variable) const;
  /// Replaces every variable, including those inside quotients. Substituting
  /// constants evaluates the polynomial.
  Polynomial
  substitute(llvm::function_ref<Polynomial(const Symbol &)> valueOf) const;

  /// An arbitrary total order, for sorting and for keys.
  std::strong_ordering compare(const Polynomial &other) const;

private:
  friend Polynomial operator+(const Polynomial &lhs, const Polynomial &rhs);
  friend Polynomial operator*(const Polynomial &lhs, const Polynomial &rhs);

  static Polynomial invalid();
  void add(const Term &term);

  llvm::SmallVector<Term, 0> sortedTerms;
  int64_t constant = 0;
  bool valid = true;
};

Polynomial operator+(const Polynomial &lhs, const Polynomial &rhs);
Polynomial operator*(const Polynomial &lhs, const Polynomial &rhs);
inline Polynomial operator-(const Polynomial &value) { return value * -1; }
inline Polynomial operator-(const Polynomial &lhs, const Polynomial &rhs) {
  return lhs + -rhs;
}
inline bool operator==(const Polynomial &lhs, const Polynomial &rhs) {
  return lhs.isValid() && rhs.isValid() && lhs.compare(rhs) == 0;
}

/// Prints variable 3 as `s3`.
llvm::raw_ostream &operator<<(llvm::raw_ostream &os, const Polynomial &value);

} // namespace multiramp

#endif // MULTIRAMP_LIB_RAMP_POLYNOMIAL_H
