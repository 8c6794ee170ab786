#include "tools/ir-run/Outputs.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "tools/Common/CommandLine.h"
#include "tools/Harness/Npy.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

using namespace multiramp;
using namespace multiramp::tools;
namespace fs = std::filesystem;

static Result<void> stageAndMove(std::span<const Output> outputs,
                                 const fs::path &stage,
                                 const fs::path &folder) {
  std::error_code error;
  for (const Output &output : outputs) {
    std::string file = output.name + ".npy";
    if (fs::is_directory(folder / file, error))
      return makeError("cannot write '{}': it is a directory",
                       (folder / file).string());
    MULTIRAMP_TRY(writeFile(stage / file, formatNpy(output.array)));
  }
  for (const Output &output : outputs) {
    std::string file = output.name + ".npy";
    fs::rename(stage / file, folder / file, error);
    if (error)
      return makeError("cannot write '{}': {}", (folder / file).string(),
                       error.message());
  }
  return {};
}

Result<void> tools::checkInputsSurvive(std::span<const Output> outputs,
                                       const std::string &folder,
                                       const std::string &sourcePath,
                                       std::span<const std::string> arguments) {
  for (const Output &output : outputs) {
    // The folder may not exist yet, and `missing/..` then leads nowhere.
    std::error_code ignored;
    std::string path = fs::weakly_canonical(
        fs::path(folder) / (output.name + ".npy"), ignored);
    MULTIRAMP_TRY(checkNotInput(path, sourcePath));
    for (size_t position = 0; position < arguments.size(); ++position)
      if (output.name != fmt::format("arg{}", position))
        MULTIRAMP_TRY(checkNotInput(path, arguments[position]));
  }
  return {};
}

Result<void> tools::saveOutputs(std::span<const Output> outputs,
                                const std::string &folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    return makeError("cannot make the directory '{}': {}", folder,
                     error.message());
  std::string stage = fs::path(folder) / ".ir-run-XXXXXX";
  if (!mkdtemp(stage.data()))
    return makeError("cannot write in '{}': {}", folder, std::strerror(errno));
  Result<void> outcome = stageAndMove(outputs, stage, folder);
  fs::remove_all(stage, error);
  return outcome;
}

void tools::printOutputs(std::span<const Output> outputs) {
  for (const Output &output : outputs)
    if (output.mayBeWritten)
      print(output.name + ": " + output.array.summarize() + "\n");
}
