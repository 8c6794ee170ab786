#ifndef MULTIRAMP_TEST_UNIT_JIT_FIXTURE_H
#define MULTIRAMP_TEST_UNIT_JIT_FIXTURE_H

#include "multiramp/JIT.h"
#include "multiramp/Queue.h"
#include "test/Unit/Results.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>

namespace multiramp::test {

/// A function from `i32` to `i32` that adds `value`.
inline Source addConstant(int value) {
  return {"func.func @add(%x: i32) -> i32 {\n  %k = arith.constant " +
          std::to_string(value) + R"( : i32
  %sum = arith.addi %x, %k : i32
  return %sum : i32
})"};
}

/// The result of a call that must succeed.
template <typename T = int32_t>
T call(const Device &device, const Result<Kernel> &kernel,
       Arguments arguments = {}) {
  T result = {};
  EXPECT_EQ(errorOf(kernel), "");
  if (kernel)
    EXPECT_EQ(
        errorOf(device.createQueue()->call(*kernel, arguments, {&result})), "");
  return result;
}

/// Gives each test an empty folder of its own.
class InFolder : public testing::Test {
protected:
  InFolder() {
    std::string pattern = testing::TempDir() + "multiramp-XXXXXX";
    root = mkdtemp(pattern.data());
    folder = root / "cache";
  }
  ~InFolder() override { std::filesystem::remove_all(root); }

  /// The cache's entries in `folder`.
  std::vector<std::filesystem::path> listEntries() const {
    std::vector<std::filesystem::path> entries;
    std::error_code missing;
    for (const auto &file :
         std::filesystem::directory_iterator(folder, missing))
      if (file.path().extension() == ".mrcache")
        entries.push_back(file);
    return entries;
  }

  std::filesystem::path root;
  /// Inside `root`, and not yet made.
  std::filesystem::path folder;
};

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_JIT_FIXTURE_H
