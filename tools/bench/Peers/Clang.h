#ifndef MULTIRAMP_TOOLS_BENCH_PEERS_CLANG_H
#define MULTIRAMP_TOOLS_BENCH_PEERS_CLANG_H

#include "tools/bench/Ours.h"
#include "tools/bench/Suite.h"

namespace multiramp::bench {

/// The same scalar loops, lowered by MLIR's stock passes and compiled by
/// `clang -O3`. They keep their `noalias` and their float flags, and may use
/// the C library's vector math. `target` is "host" or a name for `-march`.
Result<Contender> bindClang(Suite &suite, const Source &source,
                            const Operands &operands,
                            const std::string &target = "host");

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_PEERS_CLANG_H
