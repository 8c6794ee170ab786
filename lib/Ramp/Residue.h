#ifndef MULTIRAMP_LIB_RAMP_RESIDUE_H
#define MULTIRAMP_LIB_RAMP_RESIDUE_H

#include <cstdint>

namespace multiramp {

/// The set of integers `modulus * k + remainder`. The default is the set of all
/// integers, which is also the result of an overflow. Modulus 0 stands for the
/// single value `remainder`; otherwise 0 <= remainder < modulus.
struct Residue {
  int64_t modulus = 1;
  int64_t remainder = 0;

  static Residue exactly(int64_t value) { return {0, value}; }

  /// What is known about the value modulo the positive `divisor`. The result's
  /// modulus divides `divisor`, and equals it if the remainder is fully known.
  Residue modulo(int64_t divisor) const;

  bool operator==(const Residue &) const = default;
};

Residue operator+(Residue lhs, Residue rhs);
Residue operator*(Residue lhs, Residue rhs);

} // namespace multiramp

#endif // MULTIRAMP_LIB_RAMP_RESIDUE_H
