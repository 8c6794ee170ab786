#ifndef MULTIRAMP_CODEGEN_JIT_CACHE_MEMORYSTORE_H
#define MULTIRAMP_CODEGEN_JIT_CACHE_MEMORYSTORE_H

#include "llvm/ADT/StringMap.h"

#include <list>
#include <mutex>
#include <optional>
#include <string>

namespace multiramp {

/// Strings by key, of which those unused for longest go first. Several threads
/// may use it at once.
class MemoryStore {
public:
  explicit MemoryStore(uint64_t maxBytes) : maxBytes(maxBytes) {}

  std::optional<std::string> read(const std::string &key);
  void write(const std::string &key, const std::string &bytes);

private:
  struct StoredString {
    std::string key;
    std::string bytes;
  };

  const uint64_t maxBytes;
  std::mutex mutex;
  /// The most recently used is first.
  std::list<StoredString> entries;
  llvm::StringMap<std::list<StoredString>::iterator> index;
  uint64_t usedBytes = 0;
};

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_JIT_CACHE_MEMORYSTORE_H
