#ifndef MULTIRAMP_CODEGEN_JIT_CACHE_CACHE_H
#define MULTIRAMP_CODEGEN_JIT_CACHE_CACHE_H

#include "codegen/JIT/Cache/DiskStore.h"
#include "codegen/JIT/Cache/MemoryStore.h"
#include "multiramp/JIT.h"

#include <atomic>

namespace multiramp {

/// Artifacts by cache key, in memory and on disk. Several threads may use it at
/// once.
class Cache {
public:
  explicit Cache(const JITOptions &options)
      : memory(options.maxMemoryCacheBytes),
        disk(options.cacheFolder, options.maxDiskCacheBytes),
        maxBytes(
            std::max(options.maxMemoryCacheBytes, options.maxDiskCacheBytes)) {}

  std::optional<Artifact> find(const std::string &key);
  void add(const std::string &key, const Artifact &artifact);
  CacheStatistics getStatistics() const {
    return {memoryHits, diskHits, misses};
  }

private:
  MemoryStore memory;
  DiskStore disk;
  uint64_t maxBytes;
  std::atomic<uint64_t> memoryHits = 0;
  std::atomic<uint64_t> diskHits = 0;
  std::atomic<uint64_t> misses = 0;
};

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_JIT_CACHE_CACHE_H
