#include "tools/bench/System.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"

#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <filesystem>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace multiramp;
using namespace multiramp::bench;
namespace fs = std::filesystem;

std::string bench::getSourcePath(const std::string &name) {
  return fs::path(SOURCE_FOLDER) / name;
}

std::string bench::getOutputPath(const std::string &name) {
  fs::path path = fs::path(BUILD_FOLDER) / "bench" / name;
  // Whoever writes there reports a failure.
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  return path;
}

std::string bench::getProjectTool(const std::string &name) {
  return BUILD_FOLDER "/bin/" + name;
}

std::string bench::getLLVMTool(const std::string &name) {
  return LLVM_TOOLS_FOLDER "/" + name;
}

Result<std::string> bench::runCommand(std::vector<std::string> words) {
  std::vector<char *> argv(words.size() + 1);
  for (size_t n = 0; n < words.size(); ++n)
    argv[n] = words[n].data();
  std::string log = getOutputPath(fmt::format("command-{}.log", getpid()));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0644);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  int failure =
      posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = -1;
  if (!failure)
    waitpid(child, &status, 0);
  Result<std::string> output = readFile(log);
  unlink(log.c_str());
  if (failure)
    return makeError("cannot run {}: {}", words[0], std::strerror(failure));
  if (status != 0 && output)
    return makeError("{} failed:\n{}", words[0], *output);
  return output;
}

Result<Library> Library::open(const std::string &path) {
  void *handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    return makeError("{}", dlerror());
  return Library{std::shared_ptr<void>(handle, dlclose)};
}

Result<Library> Library::openOrBuild(
    const std::string &name, const std::string &recipe,
    const std::function<Result<void>(const std::string &)> &build) {
  std::string stem = getOutputPath(
      fmt::format("{}-{:016x}", name, std::hash<std::string>()(recipe)));
  std::string path = stem + ".so";
  std::error_code failure;
  if (!fs::exists(path, failure)) {
    // An interrupted build must not look finished.
    MULTIRAMP_TRY(build(stem));
    fs::rename(stem, path, failure);
  }
  if (failure)
    return makeError("cannot make '{}': {}", path, failure.message());
  return open(path);
}

Result<void *> Library::findAddress(const std::string &symbol) const {
  if (void *address = dlsym(handle.get(), symbol.c_str()))
    return address;
  return makeError("the library has no symbol '{}'", symbol);
}
