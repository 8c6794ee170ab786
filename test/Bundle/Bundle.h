// A folder that checks and measures a GPU on a machine without LLVM:
//
//   artifacts/TARGET/NAME   what the compiler made
//   cases/NAME              arguments and the interpreter's outputs
//   ir-run, ir-fuzz         the tools, with LLVM linked in

#ifndef MULTIRAMP_TEST_BUNDLE_BUNDLE_H
#define MULTIRAMP_TEST_BUNDLE_BUNDLE_H

#include "test/Conformance/Conformance.h"
#include "test/Unit/EndToEnd/Cases.h"

#include <filesystem>

namespace multiramp::test {

/// The name of a hand-scheduled kernel that takes nothing and does nothing.
inline constexpr const char *emptyKernelName = "empty";

/// Begins the name of each kernel from test/GPUKernels.
inline constexpr const char *gpuKernelPrefix = "gpu/";

/// The name of the artifact of a kernel of the conformance suite.
std::string getArtifactName(const TestKernel &kernel);

class Bundle {
public:
  explicit Bundle(std::filesystem::path folder) : folder(std::move(folder)) {}

  Result<void> addArtifact(const std::string &target, const std::string &name,
                           const Artifact &artifact) const;
  Result<void> addCases(const std::string &name,
                        const std::vector<Case> &cases) const;

  /// For the device's target, or for the newest older one that it can run.
  Result<Artifact> getArtifact(const std::string &name,
                               const DeviceInfo &device) const;
  Result<Kernel> load(const std::string &name, const Device &device) const;
  Result<std::vector<Case>> getCases(const std::string &name) const;
  std::string getPath(const std::string &name) const { return folder / name; }
  /// The names that have cases.
  std::vector<std::string> listKernels() const;

private:
  std::filesystem::path folder;
};

/// Gives its standard output, or fails unless it exits with 0.
Result<std::string> runProgram(std::vector<std::string> words);

using Work = std::function<Result<void>()>;

/// The best of some rounds, after one that warms up, in seconds.
Result<double> timeBest(int rounds, const Work &work);

/// Prints the bandwidth of launches, the latency of reductions and the cost of
/// a launch. With `isSmall` the sizes only show that it works.
Result<void> measureDevice(const Bundle &bundle, const Device &device,
                           bool isSmall);
/// Prints the speed of the kernels from test/GPUKernels, beside their peers.
Result<void> measureKernels(const Bundle &bundle, const Device &device,
                            bool isSmall);

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_BUNDLE_BUNDLE_H
