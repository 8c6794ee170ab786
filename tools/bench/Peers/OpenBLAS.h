#ifndef MULTIRAMP_TOOLS_BENCH_PEERS_OPENBLAS_H
#define MULTIRAMP_TOOLS_BENCH_PEERS_OPENBLAS_H

#include "tools/bench/Operands.h"
#include "tools/bench/Suite.h"

namespace multiramp::bench {

/// `C += A * B` on one thread. `core` names the kernels to use, and if it is
/// empty OpenBLAS chooses. It does so when it is loaded, so contenders with
/// different cores cannot live at once.
Result<Contender> bindOpenBLAS(Suite &suite, const std::string &core,
                               const Operands &operands);

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_PEERS_OPENBLAS_H
