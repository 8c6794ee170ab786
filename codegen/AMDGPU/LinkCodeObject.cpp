#include "codegen/AMDGPU/LinkCodeObject.h"

#include "codegen/AMDGPU/NamedPipe.h"
#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"

#include "lld/Common/Driver.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/SaveAndRestore.h"

#include <mutex>

LLD_HAS_DRIVER(elf)

using namespace multiramp;

namespace {

/// A temporary file that lasts as long as this does.
class ScratchFile {
public:
  Result<void> create() {
    if (std::error_code error =
            llvm::sys::fs::createTemporaryFile("multiramp", "o", path))
      return makeError("cannot create a temporary file for the linker: {}",
                       error.message());
    remover.setFile(path);
    return {};
  }

  llvm::SmallString<128> path;

private:
  llvm::FileRemover remover;
};

/// LLD resets every `llvm::cl` option that it can find, those of the embedding
/// program too. While this lives, it finds none.
class HiddenOptions {
public:
  HiddenOptions() {
    for (llvm::cl::SubCommand *command : llvm::cl::getRegisteredSubcommands())
      hidden.emplace_back(command,
                          std::exchange(*command, blankLike(*command)));
  }
  ~HiddenOptions() {
    for (auto &[command, contents] : hidden)
      *command = std::move(contents);
  }

private:
  static llvm::cl::SubCommand blankLike(llvm::cl::SubCommand command) {
    command.reset();
    return command;
  }

  std::vector<std::pair<llvm::cl::SubCommand *, llvm::cl::SubCommand>> hidden;
};

} // namespace

Result<std::string> multiramp::linkCodeObject(std::string_view object) {
  ScratchFile input;
  MULTIRAMP_TRY(input.create());
  MULTIRAMP_TRY(writeFile(input.path.c_str(), object));

  // LLD keeps its state in globals.
  static std::mutex mutex;
  static bool isUsable = true;
  std::lock_guard lock(mutex);
  if (!isUsable)
    return makeError("the linker cannot run again in this process");
  HiddenOptions options;
  llvm::SaveAndRestore threads(llvm::parallel::strategy);
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  // For a regular file, LLD first writes a temporary one, and LLVM installs its
  // signal handlers in the process to remove that. A pipe is written directly.
  lld::Result result = {};
  MULTIRAMP_LET(code, captureThroughPipe([&](const char *output) {
                  result = lld::lldMain(
                      {"ld.lld", "-shared", "--no-undefined", "--threads=1",
                       input.path.c_str(), "-o", output},
                      stream, stream, {{lld::Gnu, &lld::elf::link}});
                }));
  isUsable = result.canRunAgain;
  if (result.retCode != 0)
    return makeError("cannot link the code object: {}", messages);
  return std::move(code);
}
