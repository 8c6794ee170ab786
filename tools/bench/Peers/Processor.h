#ifndef MULTIRAMP_TOOLS_BENCH_PEERS_PROCESSOR_H
#define MULTIRAMP_TOOLS_BENCH_PEERS_PROCESSOR_H

#include "tools/bench/Peers/Intrinsics/Intrinsics.h"

namespace multiramp::bench {

/// Null if this processor lacks AVX2.
inline const Intrinsics *findAvx2Intrinsics() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return &kAvx2;
#endif
  return nullptr;
}

/// The widest that this processor runs, or null.
inline const Intrinsics *findBestIntrinsics() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512vnni"))
    return &kAvx512;
#endif
  return findAvx2Intrinsics();
}

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_PEERS_PROCESSOR_H
