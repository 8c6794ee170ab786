#ifndef MULTIRAMP_TEST_SIMULATOR_MODULE_H
#define MULTIRAMP_TEST_SIMULATOR_MODULE_H

#include "test/Simulator/Status.h"

#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace multiramp::sim {

struct SimKernel {
  struct SimParameter {
    uint64_t offset;
    uint64_t size;
  };

  /// Where the last parameter ends.
  uint64_t argumentBytes() const {
    return parameters.empty()
               ? 0
               : parameters.back().offset + parameters.back().size;
  }

  std::string name;
  std::vector<SimParameter> parameters;
  /// The most that it was compiled for.
  uint32_t maxThreads = 1024;
  uint64_t sharedBytes = 0;
  /// Runs one work-item.
  void (*entry)(const std::byte *arguments) = nullptr;
};

/// The optimized LLVM IR of some device code, compiled for the host.
struct SimModule {
  /// Finds the IR of `image` in the folder that MULTIRAMP_DUMP_DIR names.
  Status load(ChipVendor vendor, std::string_view chip, const void *image);

  std::map<std::string, SimKernel, std::less<>> kernels;
  /// Its globals, in local memory and elsewhere.
  std::vector<std::span<std::byte>> shared;
  std::vector<std::span<std::byte>> constants;
  std::shared_ptr<void> code;
};

} // namespace multiramp::sim

#endif // MULTIRAMP_TEST_SIMULATOR_MODULE_H
