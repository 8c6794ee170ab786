// The text of the LLVM IR that MLIR's stock passes make of scalar loops.

#ifndef MULTIRAMP_TOOLS_BENCH_PEERS_SCALARIR_H
#define MULTIRAMP_TOOLS_BENCH_PEERS_SCALARIR_H

#include "multiramp/Signature.h"

namespace multiramp::bench {

/// Says what C would have said, and without which Clang vectorizes less: that
/// `function` is static, that its `noalias` buffers are `restrict`, that its
/// indices do not overflow, and that a boolean in memory is a byte.
std::string makeLikeC(const std::string &ir, const std::string &function,
                      const Signature &signature);

/// Defines `@enter`, which has the convention of a CPU artifact's entry and
/// calls `function`.
std::string writeEntry(const std::string &function, const Signature &signature);

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_PEERS_SCALARIR_H
