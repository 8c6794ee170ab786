// What the checks cost: the default options beside `unchecked`.

#include "lib/Support/Errors.h"
#include "tools/bench/Groups/Groups.h"
#include "tools/bench/Ours.h"

using namespace multiramp;
using namespace multiramp::bench;

namespace {

struct CheckedCase {
  const char *folder;
  const char *name;
  const char *words;
  double goal;
};

constexpr const char *kWorkloads = "tools/bench/workloads";
constexpr const char *kKernels = "test/Kernels";
constexpr double kLinear = 0.98;
constexpr double kLoaded = 0.85;

/// The arrays fit a second-level cache, so that waiting for memory hides
/// nothing.
constexpr CheckedCase kCases[] = {
    {kKernels, "saxpy", "2.5 rand:30000 rand:30000", kLinear},
    {kKernels, "matmul", "rand:120x130 rand:130x200 rand:120x200", kLinear},
    {kKernels, "blur_clamped", "rand:100x500 zeros:100x500", kLinear},
    {kKernels, "triangular_sums", "rand:300x300 zeros:300", kLinear},
    {kKernels, "zero_padding", "rand:30000 zeros:36000", kLinear},
    {kWorkloads, "conv",
     "rand:1x18x18x64 rand:3x3x64x64 rand:64 zeros:1x16x16x64", kLinear},
    {kWorkloads, "layernorm", "rand:32x1024 rand:1024 rand:1024 zeros:32x1024",
     kLinear},
    {kWorkloads, "harris", "rand:68x516 zeros:64x512", kLinear},
    {kKernels, "table_lookup", "below:5000:30000 rand:5000 zeros:30000",
     kLoaded},
    {kKernels, "indirect_store", "below:5000:50000 rand:5000", kLoaded},
    {kKernels, "histogram", "rand:50000 rand:256", kLoaded},
    {kKernels, "guarded_division", "rand:20000 below:3:20000 rand:20000",
     kLoaded},
    {kWorkloads, "spmv",
     "offsets:32768:2049 below:2048:32768 rand:32768 rand:2048 zeros:2048",
     kLoaded},
};

Result<Source> readCase(const CheckedCase &example) {
  return readSource(fmt::format("{}/{}.mlir", example.folder, example.name));
}

Result<void> compareCalls(Suite &suite, const CheckedCase &example) {
  MULTIRAMP_LET(source, readCase(example));
  MULTIRAMP_LET(artifact, getJIT().compile(source, "host"));
  MULTIRAMP_LET(operands, Operands::make(artifact.signature, example.words));
  MULTIRAMP_LET(checked, callThroughQueue("Default", source, 1, operands));
  MULTIRAMP_LET(unchecked, callThroughQueue("Unchecked", source, 1, operands,
                                            {.unchecked = true}));
  MULTIRAMP_TRY(
      operands.checkAgreement(std::array{checked, unchecked}, {1e-4}));
  return suite.play(
      {Unit::microseconds(), example.goal, {checked, unchecked}, 0.4});
}

Result<void> compareCompilations(Suite &suite) {
  auto compileAll = [](bool unchecked) -> Action {
    return [unchecked]() -> Result<void> {
      for (const CheckedCase &example : kCases) {
        MULTIRAMP_LET(source, readCase(example));
        MULTIRAMP_TRY(
            getJIT().compile(source, "host", {.unchecked = unchecked}));
      }
      return {};
    };
  };
  return suite.play(
      {Unit::milliseconds(),
       0.83,
       {{"Default", compileAll(false)}, {"Unchecked", compileAll(true)}},
       4});
}

} // namespace

Result<void> bench::addChecks(Suite &suite) {
  suite.startSection(
      "The cost of checks",
      "The default options beside `unchecked`, on one thread. The first rows "
      "have linear subscripts, and the\nothers subscripts or divisors that are "
      "loaded. The last row compiles them all.");
  for (const CheckedCase &example : kCases)
    MULTIRAMP_TRY(suite.addRow(std::string("checks/") + example.name,
                               [&] { return compareCalls(suite, example); }));
  return suite.addRow("checks/compile-time",
                      [&] { return compareCompilations(suite); });
}
