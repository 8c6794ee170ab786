#include "codegen/JIT/Cache/Cache.h"

using namespace multiramp;

std::optional<Artifact> Cache::find(const std::string &key) {
  std::optional<std::string> bytes = memory.read(key);
  bool isInMemory = bytes.has_value();
  if (!isInMemory)
    bytes = disk.read(key);
  // The checksum of an artifact shows any damage.
  if (Result<Artifact> artifact =
          Artifact::deserialize(bytes ? std::string_view(*bytes) : "")) {
    ++(isInMemory ? memoryHits : diskHits);
    if (bytes && !isInMemory)
      memory.write(key, *bytes);
    return std::move(*artifact);
  }
  ++misses;
  return std::nullopt;
}

void Cache::add(const std::string &key, const Artifact &artifact) {
  // Serializing a model that does not fit would only double its memory.
  uint64_t leastBytes = 0;
  for (const SharedBytes &contents : artifact.globals)
    leastBytes += contents.view().size();
  if (leastBytes > maxBytes)
    return;
  std::string bytes = artifact.serialize();
  memory.write(key, bytes);
  disk.write(key, bytes);
}
