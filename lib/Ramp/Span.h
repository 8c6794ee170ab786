// The values that a polynomial takes as some of its variables range between
// bounds, which may themselves be known only at run time.

#ifndef MULTIRAMP_LIB_RAMP_SPAN_H
#define MULTIRAMP_LIB_RAMP_SPAN_H

#include "lib/Ramp/Polynomial.h"

namespace multiramp {

/// Both ends are included.
struct SymbolicRange {
  Polynomial first, last;

  bool operator==(const SymbolicRange &) const = default;
};

/// `factor * t` for each `t` in `range`.
struct Sweep {
  Polynomial factor;
  SymbolicRange range;

  bool operator==(const Sweep &) const = default;
};

/// `offset` plus one value from each sweep.
struct Span {
  Polynomial offset;
  llvm::SmallVector<Sweep, 2> sweeps;

  /// Returns a variable's range. A variable that does not vary has itself as
  /// both ends.
  using RangeOf =
      llvm::function_ref<llvm::FailureOr<SymbolicRange>(const Symbol &)>;

  /// Returns a span that covers every value of `value`. Fails if two varying
  /// symbols are multiplied together.
  static llvm::FailureOr<Span> of(const Polynomial &value, RangeOf rangeOf);

  /// The least and the greatest value. Fails on a factor of unknown sign.
  llvm::FailureOr<SymbolicRange> extremes() const;

  bool operator==(const Span &) const = default;
};

/// Returns the extremes of `Span::of(value, rangeOf)`.
llvm::FailureOr<SymbolicRange> extremesOf(const Polynomial &value,
                                          Span::RangeOf rangeOf);

} // namespace multiramp

#endif // MULTIRAMP_LIB_RAMP_SPAN_H
