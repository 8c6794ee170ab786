#ifndef MULTIRAMP_LIB_ANALYSIS_INTEGERSYSTEM_H
#define MULTIRAMP_LIB_ANALYSIS_INTEGERSYSTEM_H

#include "lib/Ramp/Polynomial.h"

namespace multiramp {

/// A quick test, by range and residue.
bool cannotBeZero(const Polynomial &value);

/// Whether the symbols can take integer values, within their ranges and
/// residues, that make all of `zeros` zero and none of `nonNegatives` negative.
/// This is exact for linear terms and a few quotients. A product counts as a
/// new unknown, and an invalid polynomial as no constraint, so "true" may be
/// wrong but "false" never is.
bool mayHaveSolution(llvm::ArrayRef<Polynomial> zeros,
                     llvm::ArrayRef<Polynomial> nonNegatives);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_INTEGERSYSTEM_H
