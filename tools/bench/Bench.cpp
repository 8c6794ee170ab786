#include "tools/bench/Bench.h"

#include "lib/Support/Errors.h"
#include "tools/Common/CommandLine.h"

#include <algorithm>

using namespace multiramp;
using namespace multiramp::tools;

namespace {

struct Benchmark {
  std::string_view name;
  Result<void> (*run)();
};

constexpr Benchmark benchmarks[] = {
    {"sgemm", bench::benchMatrixMultiply},
    {"compile", bench::benchCompileTime},
    {"batching", bench::benchBatching},
};

Result<void> runBenchmarks(const CommandLine &line) {
  std::string names;
  for (const Benchmark &benchmark : benchmarks)
    names += (names.empty() ? "" : ", ") + std::string(benchmark.name);
  for (const std::string &name : line.files)
    if (std::ranges::count(benchmarks, name, &Benchmark::name) == 0)
      return makeError("unknown benchmark '{}'; the benchmarks are {}", name,
                       names);
  for (const Benchmark &benchmark : benchmarks) {
    if (!line.files.empty() &&
        std::ranges::count(line.files, benchmark.name) == 0)
      continue;
    MULTIRAMP_TRY(benchmark.run());
    print("\n");
  }
  return {};
}

} // namespace

int main(int argc, char **argv) {
  return runTool({"multiramp-bench",
                  "usage: multiramp-bench [NAME...]\n\n"
                  "Runs the named benchmarks, or all of them.",
                  {},
                  runBenchmarks},
                 argc, argv);
}
