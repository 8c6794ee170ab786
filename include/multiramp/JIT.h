// The compiler, for programs that embed it.

#ifndef MULTIRAMP_JIT_H
#define MULTIRAMP_JIT_H

#include "multiramp/Artifact.h"
#include "multiramp/Device.h"
#include "multiramp/Kernel.h"
#include "multiramp/Result.h"
#include "multiramp/Source.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace multiramp {

/// How far a compilation has come.
struct CompileProgress {
  /// What it is doing, as in "generating code".
  std::string_view step;
  /// The finished parts of that step. `total` is 0 if it has no parts.
  size_t done = 0;
  size_t total = 0;
};

struct JITOptions {
  /// Whether to cache artifacts, so that the same source is compiled only once
  /// for the same target and options.
  bool cache = true;
  /// The folder of the disk cache. If this is empty, the folder is the first
  /// available one of `$MULTIRAMP_CACHE_DIR`, `$XDG_CACHE_HOME/multiramp` and
  /// `~/.cache/multiramp`.
  std::string cacheFolder = {};
  /// The capacity of each level of the cache. 0 turns that level off.
  uint64_t maxMemoryCacheBytes = uint64_t{4} << 20;
  uint64_t maxDiskCacheBytes = uint64_t{256} << 20;
  /// These make the symbols of CPU code known to gdb and to perf. Naming the
  /// tools in `$MULTIRAMP_SYMBOLS`, as in "gdb,perf", sets them too.
  bool registerWithGdb = false;
  bool registerWithPerf = false;
  /// The most threads that compile one large program; 0 for one on each core.
  /// The artifact does not depend on it.
  unsigned compileThreads = 0;
  /// Called as a compilation advances, by one of its threads at a time.
  std::function<void(const CompileProgress &)> onProgress = {};
};

/// Counts a `JIT`'s cache lookups. All counts are 0 if its cache is off.
struct CacheStatistics {
  uint64_t memoryHits = 0;
  uint64_t diskHits = 0;
  uint64_t misses = 0;

  bool operator==(const CacheStatistics &) const = default;
};

/// A shared handle, which several threads may use at once. The kernels and
/// artifacts that it creates do not depend on it, and may outlive it.
///
/// An error in a program is returned with its location. The artifact's
/// `remarks` say how each request was compiled.
class JIT {
public:
  JIT();
  explicit JIT(const JITOptions &options);

  /// Compiles for `device` and loads the result there.
  Result<Kernel> compile(const Source &source, const Device &device,
                         const CompileOptions &options = {}) const;

  /// Compiles for a named target, which this machine need not have. Examples
  /// are "host", "x86-64-v3", "neoverse-n1", "vulkan", "sm_90" and "gfx942".
  Result<Artifact> compile(const Source &source, std::string_view target,
                           const CompileOptions &options = {}) const;

  /// Like `Device::load`, but also links the object file of a CPU artifact.
  Result<Kernel> load(Artifact artifact, const Device &device,
                      const BackendOptions &options = {}) const;

  /// Compiles for a named target up to the stage `form`, and returns the output
  /// of that stage.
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
