#include "tools/bench/Peers/OpenBLAS.h"

#include "lib/Support/Errors.h"
#include "tools/bench/System.h"

using namespace multiramp;
using namespace multiramp::bench;

using Sgemm = void (*)(int, int, int, int, int, int, float, const float *, int,
                       const float *, int, float, float *, int);

Result<Contender> bench::bindOpenBLAS(Suite &suite, const std::string &core,
                                      const Operands &operands) {
  setenv("OPENBLAS_NUM_THREADS", "1", /*overwrite=*/1);
  unsetenv("OPENBLAS_L2_SIZE");
  unsetenv("OPENBLAS_CORETYPE");
  if (!core.empty())
    setenv("OPENBLAS_CORETYPE", core.c_str(), /*overwrite=*/1);
  MULTIRAMP_LET(library, Library::open("libopenblas.so.0"));
  MULTIRAMP_LET(sgemm, library.find<Sgemm>("cblas_sgemm"));
  MULTIRAMP_LET(getConfig,
                library.find<const char *(*)()>("openblas_get_config"));
  std::string config = getConfig();
  if (config.find(core) == std::string::npos)
    return makeError("{} did not take its {} kernels", config, core);
  suite.describe(config);

  int m = static_cast<int>(operands.getLayout(0).sizes[0]);
  int k = static_cast<int>(operands.getLayout(0).sizes[1]);
  int n = static_cast<int>(operands.getLayout(1).sizes[1]);
  return Contender{"OpenBLAS",
                   neverFails([=, owner = library.handle, &operands] {
                     constexpr int rowMajor = 101;
                     constexpr int notTransposed = 111;
                     sgemm(rowMajor, notTransposed, notTransposed, m, n, k, 1,
                           operands.get<float>(0), k, operands.get<float>(1), n,
                           1, operands.get<float>(2), n);
                   })};
}
