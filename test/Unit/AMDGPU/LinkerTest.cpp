#include "codegen/AMDGPU/NamedPipe.h"
#include "multiramp/JIT.h"

#include "llvm/Support/CommandLine.h"

#include <gtest/gtest.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

using namespace multiramp;

namespace {

Result<Artifact> compileAndLink() {
  Source source{R"(func.func @copy(%x: f32, %out: memref<f32>) {
    memref.store %x, %out[] : memref<f32>
    return
  })"};
  return JIT({.cache = false}).compile(source, "gfx942");
}

std::vector<sighandler_t> getHandlers() {
  std::vector<sighandler_t> handlers;
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    handlers.push_back(action.sa_handler);
  }
  return handlers;
}

/// Watches from another thread too, which a change would disturb even if it
/// were undone.
bool linksWithoutChangingHandlers() {
  const std::vector<sighandler_t> before = getHandlers();
  std::atomic<bool> isDone = false;
  bool sawChange = false;
  std::thread watcher([&] {
    while (!isDone)
      sawChange |= getHandlers() != before;
  });
  bool links = static_cast<bool>(compileAndLink());
  isDone = true;
  watcher.join();
  return links && !sawChange && getHandlers() == before;
}

} // namespace

TEST(AMDGPULinker, LeavesSignalHandlersAlone) {
  // LLVM installs its handlers only once, so this needs a new process.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::_Exit(linksWithoutChangingHandlers() ? 0 : 1),
              testing::ExitedWithCode(0), "");
}

TEST(AMDGPULinker, CapturesMoreThanAPipeHolds) {
  std::string bytes(3 << 20, 'x');
  bytes.back() = 'y';
  std::string pipe;
  Result<std::string> captured = captureThroughPipe([&](const char *path) {
    pipe = path;
    std::ofstream(path) << bytes;
  });
  ASSERT_TRUE(captured) << captured.error().message;
  EXPECT_TRUE(*captured == bytes);
  EXPECT_FALSE(std::filesystem::exists(pipe));
}

TEST(AMDGPULinker, LeavesTheProgramsOwnOptionsAlone) {
  static llvm::cl::opt<int> named("embedder-level", llvm::cl::init(1));
  static llvm::cl::opt<std::string> positional(llvm::cl::Positional);
  const char *words[] = {"embedder", "--embedder-level=3", "input"};
  ASSERT_TRUE(llvm::cl::ParseCommandLineOptions(3, words));

  Result<Artifact> artifact = compileAndLink();
  ASSERT_TRUE(artifact) << artifact.error().message;

  EXPECT_EQ(named.getValue(), 3);
  EXPECT_EQ(positional.getValue(), "input");
  EXPECT_TRUE(llvm::cl::getRegisteredOptions().contains("embedder-level"));
}
