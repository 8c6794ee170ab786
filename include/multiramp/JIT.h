// The compiler, for programs that embed it.

#ifndef MULTIRAMP_JIT_H
#define MULTIRAMP_JIT_H

#include "multiramp/Artifact.h"
#include "multiramp/Device.h"
#include "multiramp/Kernel.h"
#include "multiramp/Result.h"
#include "multiramp/Source.h"

#include <memory>
#include <string>
#include <string_view>

namespace multiramp {

/// A shared handle, which several threads may use at once. What it makes does
/// not depend on it, and may outlive it.
///
/// An error in a program comes back with its location. What became of each
/// request is in the artifact's `remarks`.
class JIT {
public:
  JIT();

  /// Compiles for `device` and loads the result there.
  Result<Kernel> compile(const Source &source, const Device &device,
                         const CompileOptions &options = {}) const;

  /// Compiles for a named target, which this machine need not have: "host",
  /// "x86-64-v3", "neoverse-n1", "vulkan", "sm_90", "gfx942" and their kin.
  Result<Artifact> compile(const Source &source, std::string_view target,
                           const CompileOptions &options = {}) const;

  /// As `Device::load`, and also links the object file of a CPU artifact.
  Result<Kernel> load(Artifact artifact, const Device &device,
                      const BackendOptions &options = {}) const;

  /// Compiles for a named target as far as `form`, and gives its bytes.
  Result<std::string> emit(const Source &source, std::string_view target,
                           OutputForm form,
                           const CompileOptions &options = {}) const;

private:
  struct State;
  std::shared_ptr<State> state;
};

} // namespace multiramp

#endif // MULTIRAMP_JIT_H
