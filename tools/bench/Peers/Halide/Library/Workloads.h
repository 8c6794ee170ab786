#ifndef MULTIRAMP_TOOLS_BENCH_PEERS_HALIDE_LIBRARY_WORKLOADS_H
#define MULTIRAMP_TOOLS_BENCH_PEERS_HALIDE_LIBRARY_WORKLOADS_H

#include <Halide.h>

namespace multiramp::bench {

/// The algorithm of a file of tools/bench/workloads, without a schedule. For a
/// stencil in time it is one sweep. Undefined if Halide cannot express the
/// loops.
Halide::Func defineWorkload(const std::string &name,
                            const std::vector<Halide::ImageParam> &inputs);

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_PEERS_HALIDE_LIBRARY_WORKLOADS_H
