#ifndef MULTIRAMP_CODEGEN_JIT_CACHE_DISKSTORE_H
#define MULTIRAMP_CODEGEN_JIT_CACHE_DISKSTORE_H

#include <cstdint>
#include <optional>
#include <string>

namespace multiramp {

class PrivateFolder;

/// Strings by cache key, one to a file, of which those unused for longest go
/// first. Any number of threads and processes may share the folder, and none
/// waits for another. Whatever fails is as if the entry were not there.
class DiskStore {
public:
  /// An empty `path` leaves the choice to the environment.
  DiskStore(const std::string &path, uint64_t maxBytes);

  /// The bytes may be damaged, but they were written under `key`.
  std::optional<std::string> read(const std::string &key) const;
  void write(const std::string &key, const std::string &bytes) const;

private:
  void trim(const PrivateFolder &folder) const;

  /// Empty if the store is off.
  std::string path;
  uint64_t maxBlocks;
};

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_JIT_CACHE_DISKSTORE_H
