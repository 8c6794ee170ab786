// Measures MultiRamp beside its peers. docs/performance.md has the method.

#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "tools/Common/CommandLine.h"
#include "tools/bench/Groups/Groups.h"
#include "tools/bench/Ours.h"
#include "tools/bench/Peers/Halide/Halide.h"
#include "tools/bench/System.h"
#include "tools/bench/Text.h"

#include <cmath>
#include <thread>
#include <unistd.h>

using namespace multiramp;
using namespace multiramp::bench;
using namespace multiramp::tools;

namespace {

constexpr std::string_view kUsage = R"(usage: multiramp-bench [PATTERN...]

Measures the rows whose names contain a pattern, or all of them. Each line has
our speed over the best rival's, the spread of that ratio, whether it meets its
goal, and each contender's figure.
)";

constexpr Flag kFlags[] = {
    {"--list", "", "print the names of the rows"},
    {"--patience", "X", "time each row X times as long; 0 writes no report"},
    {"--publish", "", "put the tables and the plot of a full run in docs/"},
    {"--search-halide", "", "find and store Halide's best schedules"},
};

Result<Suite::Options> readOptions(const CommandLine &line) {
  std::string word = line.get("--patience", "1");
  char *end = nullptr;
  double patience = std::strtod(word.c_str(), &end);
  if (*end != '\0' || !std::isfinite(patience) || patience < 0)
    return makeError("--patience takes a number of 0 or more, not '{}'", word);
  for (const char *flag : {"--publish", "--search-halide"})
    if (line.has(flag) && (line.has("--list") || !line.files.empty()))
      return makeError("{} needs a run of all rows", flag);
  return Suite::Options{line.files, line.has("--list"), patience};
}

std::string findProcessorName() {
  if (Result<std::string> info = readFile("/proc/cpuinfo"))
    for (const std::string &line : splitAt('\n', *info))
      if (size_t at = line.find(": "); line.starts_with("model name"))
        return line.substr(at + 2);
  return "A processor";
}

Result<void> describeMachine(Suite &suite) {
  MULTIRAMP_LET(source, readKernel("saxpy"));
  MULTIRAMP_LET(artifact, getJIT().compile(source, "host"));
  suite.describe(fmt::format("{} ({}), {} threads, {} KiB of first-level and "
                             "{} KiB of second-level cache a core",
                             findProcessorName(), artifact.target,
                             std::thread::hardware_concurrency(),
                             sysconf(_SC_LEVEL1_DCACHE_SIZE) / 1024,
                             sysconf(_SC_LEVEL2_CACHE_SIZE) / 1024));
  return {};
}

/// Replaces all that follows the marker in the manual's page.
Result<void> publish(const std::string &tables, const std::string &plot) {
  constexpr std::string_view marker =
      "<!-- `tools/dev bench --publish` writes the rest of this page. -->\n";
  std::string path = getSourcePath("docs/performance.md");
  MULTIRAMP_LET(page, readFile(path));
  size_t at = page.find(marker);
  if (at == std::string::npos)
    return makeError("{} lacks the line {}", path, marker);
  MULTIRAMP_TRY(
      writeFile(path, page.substr(0, at + marker.size()) + "\n" + tables));
  return writeFile(getSourcePath("docs/performance.svg"), plot);
}

Result<void> runBenchmark(const CommandLine &line) {
  MULTIRAMP_LET(options, readOptions(line));
  Suite suite(options);
  if (line.has("--search-halide"))
    return searchHalideSchedules(suite);
  MULTIRAMP_TRY(describeMachine(suite));
  for (auto *addGroup : {addWorkloads, addProducts, addChecks, addKernels,
                         addTransposes, addClang, addLoops, addThreads,
                         addCompileTime, addCalls, addBatching, addMemory})
    MULTIRAMP_TRY(addGroup(suite));
  MULTIRAMP_LET(report, suite.finish());
  if (options.listsOnly || options.patience == 0)
    return {};

  std::string tables = formatMarkdown(report);
  std::string plot = formatPlot(report);
  std::string stem = getOutputPath("results");
  MULTIRAMP_TRY(writeFile(stem + ".md", tables));
  MULTIRAMP_TRY(writeFile(stem + ".svg", plot));
  print(fmt::format("\nWrote {0}.md and {0}.svg\n", stem));
  return line.has("--publish") ? publish(tables, plot) : Result<void>();
}

} // namespace

int main(int argc, char **argv) {
  return runTool({"multiramp-bench", kUsage, kFlags, runBenchmark}, argc, argv);
}
