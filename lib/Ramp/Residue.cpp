#include "lib/Ramp/Residue.h"

#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace multiramp;

static Residue reduced(int64_t modulus, int64_t remainder) {
  return {modulus, modulus == 0 ? remainder : llvm::mod(remainder, modulus)};
}

Residue Residue::modulo(int64_t divisor) const {
  return reduced(std::gcd(modulus, divisor), remainder);
}

Residue multiramp::operator+(Residue lhs, Residue rhs) {
  int64_t remainder = 0;
  if (llvm::AddOverflow(lhs.remainder, rhs.remainder, remainder))
    return {};
  return reduced(std::gcd(lhs.modulus, rhs.modulus), remainder);
}

Residue multiramp::operator*(Residue lhs, Residue rhs) {
  // (a * j + b) * (c * k + d) = ac * jk + ad * j + bc * k + bd
  int64_t ac = 0, ad = 0, bc = 0, bd = 0;
  if (llvm::MulOverflow(lhs.modulus, rhs.modulus, ac) ||
      llvm::MulOverflow(lhs.modulus, rhs.remainder, ad) ||
      llvm::MulOverflow(lhs.remainder, rhs.modulus, bc) ||
      llvm::MulOverflow(lhs.remainder, rhs.remainder, bd) || ad == INT64_MIN ||
      bc == INT64_MIN)
    return {};
  return reduced(std::gcd(ac, std::gcd(ad, bc)), bd);
}
