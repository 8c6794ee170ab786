#include "multiramp/JIT.h"

#include "llvm/Support/CommandLine.h"

#include <gtest/gtest.h>

using namespace multiramp;

TEST(AMDGPULinker, LeavesTheProgramsOwnOptionsAlone) {
  static llvm::cl::opt<int> named("embedder-level", llvm::cl::init(1));
  static llvm::cl::opt<std::string> positional(llvm::cl::Positional);
  const char *words[] = {"embedder", "--embedder-level=3", "input"};
  ASSERT_TRUE(llvm::cl::ParseCommandLineOptions(3, words));

  Source source{R"(func.func @copy(%x: f32, %out: memref<f32>) {
    memref.store %x, %out[] : memref<f32>
    return
  })"};
  Result<Artifact> artifact = JIT().compile(source, "gfx942");
  ASSERT_TRUE(artifact) << artifact.error().message;

  EXPECT_EQ(named.getValue(), 3);
  EXPECT_EQ(positional.getValue(), "input");
  EXPECT_TRUE(llvm::cl::getRegisteredOptions().contains("embedder-level"));
}
