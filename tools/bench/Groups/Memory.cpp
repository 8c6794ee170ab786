#include "lib/Support/Errors.h"
#include "tools/bench/Groups/Groups.h"
#include "tools/bench/Ours.h"
#include "tools/bench/System.h"
#include "tools/bench/Text.h"

using namespace multiramp;
using namespace multiramp::bench;

static constexpr double kLimitMegabytes = 300;

// A child's peak starts at that of its parent, so a small program must be the
// parent.
static Result<void> measurePeak(Suite &suite) {
  if (!runCommand({"time", "-f", "%M", "true"}))
    return suite.skip("GNU time is not installed");
  MULTIRAMP_LET(source, readKernel("sgemm_16x16x16"));
  MULTIRAMP_LET(words, findCase(source));
  std::vector<std::string> command = splitWords(words);
  command.insert(command.begin(),
                 {"time", "-f", "%M", getProjectTool("ir-run"),
                  getSourcePath(source.name), "--no-cache", "--"});
  MULTIRAMP_LET(output, runCommand(command));
  double megabytes = std::stod(splitWords(output).back()) * 1024 / 1e6;
  double ratio = kLimitMegabytes / megabytes;
  suite.record({.unit = "MB",
                .figures = {{kOurName, megabytes}, {"Limit", kLimitMegabytes}},
                .ratio = Ratio{ratio, ratio, ratio},
                .goal = 1});
  return {};
}

Result<void> bench::addMemory(Suite &suite) {
  suite.startSection("Peak memory",
                     "The resident size of one `ir-run --no-cache`.");
  return suite.addRow("memory/sgemm_16x16x16",
                      [&] { return measurePeak(suite); });
}
