#ifndef MULTIRAMP_TOOLS_IR_RUN_RUN_H
#define MULTIRAMP_TOOLS_IR_RUN_RUN_H

#include "multiramp/Result.h"
#include "multiramp/Source.h"

#include <optional>
#include <vector>

namespace multiramp::tools {

/// The command line of ir-run; docs/tools.md says what each part does.
struct RunOptions {
  Source source;
  std::string sourcePath;
  std::vector<std::string> arguments;
  std::string device;
  CompileOptions compile;
  std::string outputFolder;
  std::optional<double> tolerance;
  unsigned threads = 0;
  /// Timed calls, after the one whose outputs count.
  unsigned repeat = 0;
  bool check = false;
  bool explain = false;
  bool strict = false;
  bool cache = true;
  bool eager = false;
  bool stats = false;
};

Result<void> runProgram(const RunOptions &options);

} // namespace multiramp::tools

#endif // MULTIRAMP_TOOLS_IR_RUN_RUN_H
