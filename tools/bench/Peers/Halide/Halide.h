// Halide as a peer. Only the files of Library/ need Halide itself.

#ifndef MULTIRAMP_TOOLS_BENCH_PEERS_HALIDE_HALIDE_H
#define MULTIRAMP_TOOLS_BENCH_PEERS_HALIDE_HALIDE_H

#include "tools/bench/Operands.h"
#include "tools/bench/Suite.h"

namespace multiramp::bench {

/// An algorithm with a schedule.
struct HalideProgram {
  /// sgemm, igemm_packed, full_convolution, downsample, saxpy, or transpose_
  /// and the bits of an element.
  std::string problem;
  /// Each algorithm in Library/Pipelines.cpp describes its forms.
  std::string form;
  /// The lanes of the dense dimension, the other one and the reduction.
  int x = 1;
  int y = 1;
  int r = 1;

  /// A line of the file of best schedules.
  std::string toString() const;
};

class HalidePeer {
public:
  virtual ~HalidePeer() = default;

  /// Compiled ahead of time without assertions, and kept for later runs.
  virtual Result<Action> bind(const HalideProgram &program,
                              const Operands &operands) const = 0;
  /// A file of tools/bench/workloads, once for each autoscheduler. Empty for
  /// one whose loops Halide cannot schedule.
  virtual Result<std::vector<Action>>
  bindWorkload(const std::string &name, const Operands &operands) const = 0;
  /// Defines the program, compiles it to a `Callable` and drops it.
  virtual Result<void> compileInProcess(const HalideProgram &program) const = 0;
  /// Each of the ways to call a `Callable`.
  virtual Result<std::vector<Action>>
  bindSaxpyCallable(const Operands &operands) const = 0;
};

/// Null if the benchmark was built without Halide. The report says which.
const HalidePeer *findHalide(Suite &suite);

/// The request of a file of tools/bench/kernels, with all its loops as nested
/// vectors. The one that compiles fastest comes first.
std::vector<HalideProgram> listNestedPrograms(const std::string &kernel);
/// What the search chose.
Result<HalideProgram> readBestProgram(const std::string &problem);

/// Times every candidate schedule of each problem, and stores the best.
Result<void> searchHalideSchedules(Suite &suite);

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_PEERS_HALIDE_HALIDE_H
