#include "tools/bench/Peers/OpenBLAS.h"

#include "lib/Support/Errors.h"
#include "tools/bench/System.h"

using namespace multiramp;
using namespace multiramp::bench;

static constexpr int kRowMajor = 101;

static int transposition(bool isTransposed) { return isTransposed ? 112 : 111; }

/// `prefix` starts the names of the functions for `T`.
template <typename T>
static Result<Action>
bindProduct(const Library &library, const std::string &prefix,
            const BLASCall &call, const Operands &operands) {
  using Gemm = void (*)(int, int, int, int, int, int, T, const T *, int,
                        const T *, int, T, T *, int);
  using Gemv = void (*)(int, int, int, int, T, const T *, int, const T *, int,
                        T, T *, int);
  MULTIRAMP_LET(gemm, library.find<Gemm>(prefix + "gemm"));
  MULTIRAMP_LET(gemv, library.find<Gemv>(prefix + "gemv"));
  auto sizeFromEnd = [&](size_t position, size_t dimension) {
    const std::vector<int64_t> &sizes = operands.getLayout(position).sizes;
    return dimension < sizes.size()
               ? static_cast<int>(sizes.rbegin()[dimension])
               : 1;
  };
  const T *a = operands.get<T>(0), *b = operands.get<T>(1);
  T *c = operands.get<T>(2);
  T beta = call.accumulates ? 1 : 0;
  int rowsOfA = sizeFromEnd(0, 1), columnsOfA = sizeFromEnd(0, 0);
  if (operands.getLayout(1).sizes.size() == 1)
    return neverFails([=, owner = library.handle] {
      gemv(kRowMajor, transposition(call.transposesA), rowsOfA, columnsOfA, 1,
           a, columnsOfA, b, 1, beta, c, 1);
    });

  int batch = sizeFromEnd(2, 2), m = sizeFromEnd(2, 1), n = sizeFromEnd(2, 0);
  int k = call.transposesA ? rowsOfA : columnsOfA;
  return neverFails([=, owner = library.handle] {
    for (ptrdiff_t item = 0; item < batch; ++item)
      gemm(kRowMajor, transposition(call.transposesA),
           transposition(call.transposesB), m, n, k, 1, a + (item * m * k),
           columnsOfA, b + (item * k * n), call.transposesB ? k : n, beta,
           c + (item * m * n), n);
  });
}

Result<Contender> bench::bindOpenBLAS(Suite &suite, const BLASCall &call,
                                      const Operands &operands) {
  const std::string &core = call.core;
  setenv("OPENBLAS_NUM_THREADS", "1", /*overwrite=*/1);
  unsetenv("OPENBLAS_L2_SIZE");
  unsetenv("OPENBLAS_CORETYPE");
  if (!core.empty())
    setenv("OPENBLAS_CORETYPE", core.c_str(), /*overwrite=*/1);
  MULTIRAMP_LET(library, Library::open("libopenblas.so.0"));
  MULTIRAMP_LET(getConfig,
                library.find<const char *(*)()>("openblas_get_config"));
  std::string config = getConfig();
  if (config.find(core) == std::string::npos)
    return makeError("{} did not take its {} kernels", config, core);
  suite.describe(config);

  MULTIRAMP_LET(run,
                operands.getLayout(0).type == ElementType::F64
                    ? bindProduct<double>(library, "cblas_d", call, operands)
                    : bindProduct<float>(library, "cblas_s", call, operands));
  return Contender{"OpenBLAS", run};
}
