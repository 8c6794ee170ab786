// Fails a test program in which a test skips itself without a row here. A skip
// that nobody expects is a test that cannot fail.
//
// What tools/packages.txt installs is never a reason to skip.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include <fnmatch.h>
#include <unistd.h>

namespace {

#ifdef MULTIRAMP_SANITIZED
constexpr bool kIsSanitized = true;
#else
constexpr bool kIsSanitized = false;
#endif

#ifdef __x86_64__
constexpr bool kIsX86 = true;
#else
constexpr bool kIsX86 = false;
#endif

bool isSet(const char *variable) { return std::getenv(variable) != nullptr; }

bool maySkip(const std::string &test) {
  struct Row {
    const char *pattern;
    bool applies = true;
  };
  const Row rows[] = {
      // The device lacks an optional feature, by design.

      {"Conformance.*NarrowType*/least"},
      {"Conformance.*Shuffle*/least"},
      {"Conformance.*Shuffle*/cpu"},
      {"Conformance.*Shuffle*/lazy"},
      {"Conformance.*Subgroup*/least"},
      {"Conformance.*Subgroup*/cpu"},
      {"Conformance.*Subgroup*/lazy"},
      {"Conformance.AHostFunction*/lazy"},
      {"Conformance.ParallelLoops*/lazy"},
      // A CPU has no check record.
      {"Conformance.DeviceCheck*/cpu"},
      {"Conformance.DeviceCheck*/lazy"},
      // CTest runs these again in the simulator, which has every device.
      {"*/cuda", !isSet("GPU_SIM")},
      {"*/hip", !isSet("GPU_SIM")},
      {"Lavapipe.*", !isSet("LP_NATIVE_VECTOR_WIDTH")},
      // Debian's main archive has neither CUDA nor ROCm 6.
      {"VendorHeaders.Cuda", !MULTIRAMP_HAS_CUDA_INCLUDE},
      {"VendorLibraries.CudaHasOurSymbols", !MULTIRAMP_HAS_CUDA_STUB},
      {"VendorHeaders.HipProperties", !MULTIRAMP_HAS_ROCM_6},
      {"CacheTest.WhatOthersOwnIsNotLoaded", geteuid() != 0},
      {"FormatOne.*/cpu", !kIsX86},
      {"LifetimeTest.DroppedKernelsLeaveMemoryFlat", kIsSanitized},
  };
  return std::ranges::any_of(rows, [&](const Row &row) {
    return row.applies && fnmatch(row.pattern, test.c_str(), 0) == 0;
  });
}

class SkipCheck : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo &test) override {
    std::string name = std::string(test.test_suite_name()) + "." + test.name();
    if (test.result()->Skipped() && !maySkip(name))
      ADD_FAILURE() << name << " was skipped, which " << __FILE__
                    << " does not expect";
  }
};

[[gnu::constructor]] void addSkipCheck() {
  testing::UnitTest::GetInstance()->listeners().Append(new SkipCheck);
}

} // namespace
