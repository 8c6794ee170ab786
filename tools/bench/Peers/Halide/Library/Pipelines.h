#ifndef MULTIRAMP_TOOLS_BENCH_PEERS_HALIDE_LIBRARY_PIPELINES_H
#define MULTIRAMP_TOOLS_BENCH_PEERS_HALIDE_LIBRARY_PIPELINES_H

#include "tools/bench/Peers/Halide/Halide.h"

#include <Halide.h>

namespace multiramp::bench {

/// Takes the arguments of our kernel, whose last is the output.
struct HalidePipeline {
  Halide::Func output;
  std::vector<Halide::Argument> inputs;
};

/// Throws `Halide::Error`.
HalidePipeline definePipeline(const HalideProgram &program);

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_PEERS_HALIDE_LIBRARY_PIPELINES_H
