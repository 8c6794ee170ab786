#include "lib/Support/Errors.h"
#include "tools/bench/Groups/Groups.h"
#include "tools/bench/Peers/Clang.h"

#include <thread>

using namespace multiramp;
using namespace multiramp::bench;

namespace {

struct ThreadedCase {
  const char *name;
  const char *path;
  const char *words;
  double goal;
};

constexpr double kLarge = 1.8;
constexpr double kSmall = 0.95;
constexpr const char *kSaxpy = "tools/bench/kernels/saxpy.mlir";
constexpr const char *kSgemm = "tools/bench/kernels/sgemm_6x64.mlir";
constexpr const char *kSum = "test/Kernels/parallel_sum.mlir";

constexpr ThreadedCase kCases[] = {
    {"sgemm-384", kSgemm, "rand:384x384 rand:384x384 rand:384x384", kLarge},
    {"blur-2000x2000", "test/Kernels/blur_clamped.mlir",
     "rand:2000x2000 zeros:2000x2000", kLarge},
    {"softmax-1000x1000", "test/Kernels/softmax.mlir",
     "rand:1000x1000 zeros:1000x1000", kLarge},
    {"sgemm-24", kSgemm, "rand:24x24 rand:24x24 rand:24x24", kSmall},
    {"sgemm-64", kSgemm, "rand:64x64 rand:64x64 rand:64x64", kSmall},
    {"saxpy-4096", kSaxpy, "2.5 rand:4096 rand:4096", kSmall},
    {"saxpy-32768", kSaxpy, "2.5 rand:32768 rand:32768", kSmall},
    {"saxpy-131072", kSaxpy, "2.5 rand:131072 rand:131072", kSmall},
    {"sum-65536", kSum, "7 rand:65536", kSmall},
};

Result<void> runCase(Suite &suite, const ThreadedCase &example) {
  if (std::thread::hardware_concurrency() < 2)
    return suite.skip("this machine has one thread");
  MULTIRAMP_LET(source, readSource(example.path));
  MULTIRAMP_LET(compiled, compileNatively(source));
  MULTIRAMP_LET(operands, Operands::make(compiled.signature, example.words));
  MULTIRAMP_LET(two, callThroughQueue("Two threads", source, 2, operands));
  MULTIRAMP_LET(one, callThroughQueue("One thread", source, 1, operands));
  MULTIRAMP_LET(clang, bindClang(suite, source, operands));
  MULTIRAMP_TRY(operands.checkAgreement(std::array{two, one, clang}, {1e-5}));
  return suite.play({Unit::microseconds(),
                     example.goal,
                     {two, one},
                     example.goal == kLarge ? 1.5 : 0.4});
}

} // namespace

Result<void> bench::addThreads(Suite &suite) {
  suite.startSection("Threads",
                     "`Queue::call` on a device with two threads and on one "
                     "with one. A large launch should gain,\nand a small one "
                     "should not lose.");
  for (const ThreadedCase &example : kCases)
    MULTIRAMP_TRY(suite.addRow(std::string("threads/") + example.name,
                               [&] { return runCase(suite, example); }));
  return {};
}
