// The scalar operations of host programs, on bits as registers hold them. What
// `arith` leaves as poison gets some value here, and never traps.

#ifndef MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_ARITHMETIC_H
#define MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_ARITHMETIC_H

#include "lib/Runtime/HostProgram/Program.h"

namespace multiramp::host {

/// Returns false on an integer division by zero.
bool evaluate(BinaryOp op, ElementType type, uint64_t lhs, uint64_t rhs,
              uint64_t &result);

bool compare(uint64_t relations, ElementType type, uint64_t lhs, uint64_t rhs);

uint64_t convert(uint64_t bits, ElementType from, ElementType to,
                 bool isSigned);

} // namespace multiramp::host

#endif // MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_ARITHMETIC_H
