// The scalar operations of host programs, on bits as registers hold them. What
// `arith` leaves as poison gets some value here, and never traps.

#ifndef MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_ARITHMETIC_H
#define MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_ARITHMETIC_H

#include "lib/Runtime/HostProgram/Program.h"
#include "lib/Support/Numbers.h"

#include <algorithm>

namespace multiramp::host {

/// Returns false on an integer division by zero.
bool evaluate(BinaryOp op, ElementType type, uint64_t lhs, uint64_t rhs,
              uint64_t &result);

bool compare(uint64_t relations, ElementType type, uint64_t lhs, uint64_t rhs);

uint64_t convert(uint64_t bits, ElementType from, ElementType to,
                 bool isSigned);

int64_t saturate(BinaryOp op, ElementType type, int64_t a, int64_t b);
/// `b` is not 0.
uint64_t divideSigned(BinaryOp op, int64_t a, int64_t b);

// These are inline because nearly all that a host program computes is indices,
// for which they fold to one instruction for each op.

[[gnu::always_inline]] inline uint64_t
evaluateInteger(BinaryOp op, ElementType type, uint64_t a, uint64_t b) {
  int64_t signedA = signExtend(type, a), signedB = signExtend(type, b);
  switch (op) {
  case BinaryOp::Add:
    return a + b;
  case BinaryOp::Sub:
    return a - b;
  case BinaryOp::Mul:
    return a * b;
  case BinaryOp::AddSaturated:
  case BinaryOp::MulSaturated:
    return saturate(op, type, signedA, signedB);
  case BinaryOp::DivU:
    return a / b;
  case BinaryOp::RemU:
    return a % b;
  case BinaryOp::CeilDivU:
    return a / b + (a % b != 0);
  case BinaryOp::MinS:
    return std::min(signedA, signedB);
  case BinaryOp::MaxS:
    return std::max(signedA, signedB);
  case BinaryOp::MinU:
    return std::min(a, b);
  case BinaryOp::MaxU:
    return std::max(a, b);
  case BinaryOp::And:
    return a & b;
  case BinaryOp::Or:
    return a | b;
  case BinaryOp::Xor:
    return a ^ b;
  case BinaryOp::Shl:
    return a << b % 64;
  case BinaryOp::ShrS:
    return signedA >> b % 64;
  case BinaryOp::ShrU:
    return a >> b % 64;
  default:
    return divideSigned(op, signedA, signedB);
  }
}

[[gnu::always_inline]] inline bool
evaluateOnIntegers(BinaryOp op, ElementType type, uint64_t lhs, uint64_t rhs,
                   uint64_t &result) {
  lhs = truncateBits(type, lhs);
  rhs = truncateBits(type, rhs);
  if (rhs == 0 && op >= BinaryOp::DivS && op <= BinaryOp::FloorDivS)
    return false;
  result = truncateBits(type, evaluateInteger(op, type, lhs, rhs));
  return true;
}

} // namespace multiramp::host

#endif // MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_ARITHMETIC_H
