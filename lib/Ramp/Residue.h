#ifndef MULTIRAMP_LIB_RAMP_RESIDUE_H
#define MULTIRAMP_LIB_RAMP_RESIDUE_H

#include <cstdint>

namespace multiramp {

/// The integers `modulus * k + remainder`. The default is all of them, and is
/// also what overflow gives. Modulus 0 stands for `remainder` alone; otherwise
/// 0 <= remainder < modulus.
struct Residue {
  int64_t modulus = 1;
  int64_t remainder = 0;

  static Residue exactly(int64_t value) { return {0, value}; }

  /// What this tells of the value modulo the positive `divisor`. The result's
  /// modulus divides `divisor`, and equals it if the remainder is known.
  Residue modulo(int64_t divisor) const;

  bool operator==(const Residue &) const = default;
};

Residue operator+(Residue lhs, Residue rhs);
Residue operator*(Residue lhs, Residue rhs);

} // namespace multiramp

#endif // MULTIRAMP_LIB_RAMP_RESIDUE_H
