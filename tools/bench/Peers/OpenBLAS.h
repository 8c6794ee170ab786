#ifndef MULTIRAMP_TOOLS_BENCH_PEERS_OPENBLAS_H
#define MULTIRAMP_TOOLS_BENCH_PEERS_OPENBLAS_H

#include "tools/bench/Operands.h"
#include "tools/bench/Suite.h"

namespace multiramp::bench {

/// `C += A * B`, of the first three operands, in f32 or f64. Operands of rank 3
/// are a batch, and a B of rank 1 is a vector.
struct BLASCall {
  /// Names the kernels to use, and if it is empty OpenBLAS chooses. It does so
  /// when it is loaded, so contenders with different cores cannot live at once.
  std::string core = {};
  /// Whether each factor is stored transposed.
  bool transposesA = false, transposesB = false;
  /// If false, the product replaces C.
  bool accumulates = true;
};

/// It runs on one thread.
Result<Contender> bindOpenBLAS(Suite &suite, const BLASCall &call,
                               const Operands &operands);

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_PEERS_OPENBLAS_H
