#include "tools/bench/Bench.h"

#include "lib/Support/Errors.h"
#include "multiramp/JIT.h"
#include "tools/Common/CommandLine.h"

#include <algorithm>
#include <chrono>

using namespace multiramp;
using namespace multiramp::tools;
using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

static constexpr std::string_view saxpy = R"(
func.func @saxpy(%a: f32, %x: memref<?xf32> {llvm.noalias},
                 %y: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %0 = memref.load %x[%i] : memref<?xf32>
    %1 = arith.mulf %a, %0 fastmath<contract> : f32
    %2 = memref.load %y[%i] : memref<?xf32>
    %3 = arith.addf %2, %1 fastmath<contract> : f32
    memref.store %3, %y[%i] : memref<?xf32>
  } {mr.vectorize = 64}
  return
}
)";

Result<void> bench::benchCompileTime() {
  constexpr int rounds = 30;
  MULTIRAMP_LET(device, Device::open("cpu"));
  JIT jit({.cache = false});
  print(fmt::format("compile: milliseconds from text to a CPU kernel, the best "
                    "of {}\n",
                    rounds));
  for (Source source :
       {Source{std::string(saxpy), "saxpy"}, getMatrixMultiply()}) {
    Milliseconds best = Milliseconds::max();
    for (int round = 0; round < rounds; ++round) {
      // Each round has new text, so that no cache can answer.
      source.bytes += ' ';
      Clock::time_point start = Clock::now();
      MULTIRAMP_TRY(jit.compile(source, device));
      best = std::min<Milliseconds>(best, Clock::now() - start);
    }
    print(fmt::format("{:>6}{:>12.1f}\n", source.name, best.count()));
  }
  return {};
}
