// What the command-line tools share. LLVM's option parser is not used, since it
// would also accept, and list, the hundreds of flags that LLVM registers.

#ifndef MULTIRAMP_TOOLS_COMMON_COMMANDLINE_H
#define MULTIRAMP_TOOLS_COMMON_COMMANDLINE_H

#include "multiramp/Result.h"
#include "multiramp/Source.h"

#include <map>
#include <span>
#include <string>
#include <vector>

namespace multiramp::tools {

struct Flag {
  /// With its dashes.
  std::string_view name;
  /// What `--help` calls the value; empty if the flag takes none.
  std::string_view value;
  std::string_view help;
};

struct CommandLine {
  std::map<std::string_view, std::string> flags;
  std::vector<std::string> files;
  /// The words after `--`.
  std::vector<std::string> rest;

  bool has(std::string_view flag) const { return flags.contains(flag); }
  std::string get(std::string_view flag, std::string_view absent = "") const;
  /// The contents of the one file.
  Result<Source> readSource() const;
};

struct Tool {
  std::string_view name;
  /// What `--help` prints before the flags.
  std::string_view usage;
  std::span<const Flag> flags;
  Result<void> (*run)(const CommandLine &);
};

/// The body of `main`. Gives 0, or prints a message and gives 1.
int runTool(const Tool &tool, int argc, char **argv);

/// The two ends of `runTool`, for a tool that reads its own flags.
void beginTool();
int endTool(std::string_view name, Result<void> outcome);

/// The contents of a file, or of the standard input if `path` is "-".
Result<Source> readSource(const std::string &path);

/// Refuses an `output` that is the same regular file as `input`, by whatever
/// name or link. "-" is the standard output or the standard input.
Result<void> checkNotInput(const std::string &output, const std::string &input);

/// Writes to the standard output. `endTool` notices if that fails.
void print(std::string_view bytes);

} // namespace multiramp::tools

#endif // MULTIRAMP_TOOLS_COMMON_COMMANDLINE_H
