#include "tools/bench/Bench.h"

#include "lib/Support/Errors.h"
#include "multiramp/JIT.h"
#include "tools/Common/CommandLine.h"
#include "tools/Harness/Inputs.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>

using namespace multiramp;
using namespace multiramp::tools;
using Clock = std::chrono::steady_clock;

namespace {

constexpr std::string_view sgemm = R"(
func.func @sgemm(%A: memref<?x?xf32> {llvm.noalias},
                 %B: memref<?x?xf32> {llvm.noalias},
                 %C: memref<?x?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %A, %c0 : memref<?x?xf32>
  %p = memref.dim %A, %c1 : memref<?x?xf32>
  %n = memref.dim %B, %c1 : memref<?x?xf32>
  scf.parallel (%j, %i) = (%c0, %c0) to (%n, %m) step (%c1, %c1) {
    scf.for %r = %c0 to %p step %c1 {
      %a = memref.load %A[%i, %r] : memref<?x?xf32>
      %b = memref.load %B[%r, %j] : memref<?x?xf32>
      %product = arith.mulf %a, %b fastmath<reassoc,contract> : f32
      %c = memref.load %C[%i, %j] : memref<?x?xf32>
      %sum = arith.addf %c, %product fastmath<reassoc,contract> : f32
      memref.store %sum, %C[%i, %j] : memref<?x?xf32>
    }
  } {mr.vectorize = [64, 6]}
  return
}
)";

class OpenBLAS {
public:
  /// It reads its settings when it is loaded, so it is not linked.
  static Result<OpenBLAS> load() {
    unsetenv("OPENBLAS_CORETYPE");
    setenv("OPENBLAS_NUM_THREADS", "1", /*overwrite=*/1);
    void *library = dlopen("libopenblas.so.0", RTLD_NOW);
    void *multiply = library ? dlsym(library, "cblas_sgemm") : nullptr;
    void *describe = multiply ? dlsym(library, "openblas_get_config") : nullptr;
    if (!describe)
      return makeError("cannot load OpenBLAS: {}", dlerror());
    OpenBLAS blas;
    blas.sgemm = reinterpret_cast<Sgemm *>(multiply);
    blas.description = reinterpret_cast<const char *(*)()>(describe)();
    return blas;
  }

  void multiplyAdd(int n, const float *a, const float *b, float *c) const {
    constexpr int rowMajor = 101;
    constexpr int notTransposed = 111;
    sgemm(rowMajor, notTransposed, notTransposed, n, n, n, 1, a, n, b, n, 1, c,
          n);
  }

  std::string description;

private:
  using Sgemm = void(int, int, int, int, int, int, float, const float *, int,
                     const float *, int, float, float *, int);
  Sgemm *sgemm = nullptr;
};

/// A square matrix on a cache line, as a device's buffers are.
class Matrix {
public:
  explicit Matrix(const Array &array)
      : lines(array.bytes.size() / sizeof(Line) + 1) {
    std::memcpy(data(), array.bytes.data(), array.bytes.size());
  }

  float *data() { return reinterpret_cast<float *>(lines.data()); }
  bool operator==(const Matrix &) const = default;

private:
  struct alignas(64) Line {
    float values[16] = {};
    bool operator==(const Line &) const = default;
  };
  std::vector<Line> lines;
};

Result<void> compareAt(int n, const Kernel &kernel, Queue &queue,
                       const OpenBLAS &blas) {
  std::vector<std::string> words(3, fmt::format("rand:{0}x{0}", n));
  MULTIRAMP_LET(inputs, parseInputs(kernel.getSignature(), words));
  Matrix a(inputs[0].array);
  Matrix b(inputs[1].array);
  Matrix ours(inputs[2].array);
  Matrix theirs = ours;
  Layout layout = Layout::rowMajor(ElementType::F32, {n, n});

  // They take turns, so that both meet the same machine.
  std::chrono::nanoseconds ourBest = std::chrono::hours(1);
  std::chrono::nanoseconds theirBest = ourBest;
  Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(600);
  for (int round = 0; round < 5 || Clock::now() < deadline; ++round) {
    Clock::time_point start = Clock::now();
    MULTIRAMP_TRY(queue.call(
        kernel,
        {{a.data(), layout}, {b.data(), layout}, {ours.data(), layout}}));
    Clock::time_point middle = Clock::now();
    blas.multiplyAdd(n, a.data(), b.data(), theirs.data());
    theirBest = std::min(theirBest, Clock::now() - middle);
    ourBest = std::min(ourBest, middle - start);
    // The inputs are eighths, so at first every order of the sum is exact.
    if (round == 0 && ours != theirs)
      return makeError("the product at size {} differs from OpenBLAS's", n);
  }
  auto speed = [&](std::chrono::nanoseconds time) {
    return 2.0 * n * n * n / static_cast<double>(time.count());
  };
  print(fmt::format("{:>6}{:>12.1f}{:>12.1f}{:>8.2f}\n", n, speed(ourBest),
                    speed(theirBest), speed(ourBest) / speed(theirBest)));
  return {};
}

} // namespace

Source bench::getMatrixMultiply() { return {std::string(sgemm), "sgemm"}; }

Result<void> bench::benchMatrixMultiply() {
  MULTIRAMP_LET(blas, OpenBLAS::load());
  MULTIRAMP_LET(device, Device::open("cpu", {.threads = 1}));
  MULTIRAMP_LET(queue, device.createQueue());
  MULTIRAMP_LET(kernel, JIT().compile(getMatrixMultiply(), device));
  print(
      fmt::format("sgemm: GFLOP/s of the best call, on one thread of {}\n{}\n",
                  device.getInfo().name, blas.description));
  print(fmt::format("{:>6}{:>12}{:>12}{:>8}\n", "size", "MultiRamp", "OpenBLAS",
                    "ratio"));
  for (int n : {64, 192, 250, 384, 768, 1024})
    MULTIRAMP_TRY(compareAt(n, kernel, queue, blas));
  return {};
}
