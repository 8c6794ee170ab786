#include "codegen/JIT/Cache/MemoryStore.h"

using namespace multiramp;

/// With the two copies of the key, and the nodes that hold them.
static uint64_t getFootprint(const std::string &bytes) {
  return bytes.size() + 320;
}

std::optional<std::string> MemoryStore::read(const std::string &key) {
  std::lock_guard lock(mutex);
  auto found = index.find(key);
  if (found == index.end())
    return std::nullopt;
  entries.splice(entries.begin(), entries, found->second);
  return entries.front().bytes;
}

void MemoryStore::write(const std::string &key, const std::string &bytes) {
  std::lock_guard lock(mutex);
  if (getFootprint(bytes) > maxBytes || index.contains(key))
    return;
  index[key] = entries.insert(entries.begin(), {key, bytes});
  usedBytes += getFootprint(bytes);
  for (; usedBytes > maxBytes; entries.pop_back()) {
    usedBytes -= getFootprint(entries.back().bytes);
    index.erase(entries.back().key);
  }
}
