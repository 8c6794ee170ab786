// Linked CPU code, and the services that it calls.

#ifndef MULTIRAMP_LIB_RUNTIME_CPU_MODULE_H
#define MULTIRAMP_LIB_RUNTIME_CPU_MODULE_H

#include "lib/Runtime/CPU/Abi.h"
#include "lib/Runtime/CPU/Fibers.h"
#include "lib/Runtime/CPU/ScratchMemory.h"
#include "multiramp/Backend.h"

namespace multiramp::cpu {

/// What the modules of one device share.
struct CpuResources {
  DeviceLimits limits;
  std::shared_ptr<ThreadPool> threads;
  FiberPool fibers;
};

/// Memory for `std::free`, aligned to 64; or null.
void *allocateAligned(int64_t bytes);

class CpuModule : public backend::Module {
public:
  static Result<std::unique_ptr<backend::Module>>
  load(CpuResources &resources, const Artifact &artifact,
       std::shared_ptr<const LinkedCode> code);
  CpuModule(CpuResources &resources, const Artifact &artifact)
      : resources(resources), artifact(artifact) {}

  std::optional<backend::CallFailure> call(std::span<const std::byte> arguments,
                                           int64_t &dispatches) const override;
  /// The same, with the temporaries in `scratch`.
  std::optional<backend::CallFailure> call(std::span<const std::byte> arguments,
                                           int64_t &dispatches,
                                           ScratchMemory &scratch) const;
  /// Runs a grid whose sizes are checked.
  Result<void> run(size_t kernel, Size3 groupCount, Size3 groupSize,
                   const void *arguments) const;

  CpuResources &resources;
  const Artifact &artifact;

private:
  std::shared_ptr<const LinkedCode> code;
  FunctionEntry entry = nullptr;
  std::vector<GridEntry> kernels;
};

} // namespace multiramp::cpu

#endif // MULTIRAMP_LIB_RUNTIME_CPU_MODULE_H
