// Other programs, shared libraries, and the files that runs leave for later.

#ifndef MULTIRAMP_TOOLS_BENCH_SYSTEM_H
#define MULTIRAMP_TOOLS_BENCH_SYSTEM_H

#include "multiramp/Result.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace multiramp::bench {

/// A path in the project, from its root.
std::string getSourcePath(const std::string &name);
/// A path in the benchmark's part of the build folder, which this creates.
std::string getOutputPath(const std::string &name);
/// The path of a program that is built with the benchmark.
std::string getProjectTool(const std::string &name);
/// The path of one of LLVM's programs.
std::string getLLVMTool(const std::string &name);

/// Runs a program without a shell, and gives all that it printed.
Result<std::string> runCommand(std::vector<std::string> words);

class Library {
public:
  static Result<Library> open(const std::string &path);

  /// Opens the library that was built from `recipe`, which holds everything
  /// that decides its code. Only if no earlier run has left it is `build` asked
  /// to make it, at the path that it is given.
  static Result<Library>
  openOrBuild(const std::string &name, const std::string &recipe,
              const std::function<Result<void>(const std::string &)> &build);

  template <typename Pointer>
  Result<Pointer> find(const std::string &symbol) const {
    Result<void *> address = findAddress(symbol);
    if (!address)
      return address.error();
    return reinterpret_cast<Pointer>(*address);
  }

  /// The library is closed with the last copy of this.
  std::shared_ptr<void> handle;

private:
  Result<void *> findAddress(const std::string &symbol) const;
};

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_SYSTEM_H
