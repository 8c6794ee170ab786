// The compiler, for programs that embed it.

#ifndef MULTIRAMP_JIT_H
#define MULTIRAMP_JIT_H

#include "multiramp/Artifact.h"
#include "multiramp/Device.h"
#include "multiramp/Kernel.h"
#include "multiramp/Result.h"
#include "multiramp/Source.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace multiramp {

struct JITOptions {
  /// Keeps what is compiled, so that the same request compiles only once.
  bool cache = true;
  /// Where the cache is on disk. If empty, it is `$MULTIRAMP_CACHE_DIR`, or
  /// `$XDG_CACHE_HOME/multiramp`, or `~/.cache/multiramp`.
  std::string cacheFolder = {};
  /// The most that each level of the cache holds; 0 turns that level off.
  uint64_t maxMemoryCacheBytes = uint64_t{4} << 20;
  uint64_t maxDiskCacheBytes = uint64_t{256} << 20;
};

/// How often a `JIT` has looked for an artifact. All 0 if its cache is off.
struct CacheStatistics {
  uint64_t memoryHits = 0;
  uint64_t diskHits = 0;
  uint64_t misses = 0;

  bool operator==(const CacheStatistics &) const = default;
};

/// A shared handle, which several threads may use at once. What it makes does
/// not depend on it, and may outlive it.
///
/// An error in a program comes back with its location. What became of each
/// request is in the artifact's `remarks`.
class JIT {
public:
  JIT();
  explicit JIT(const JITOptions &options);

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

  CacheStatistics getCacheStatistics() const;

private:
  struct State;
  std::shared_ptr<State> state;
};

} // namespace multiramp

#endif // MULTIRAMP_JIT_H
