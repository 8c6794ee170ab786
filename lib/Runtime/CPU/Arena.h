// Memory for the temporaries of one thread, which stays mapped between calls.

#ifndef MULTIRAMP_LIB_RUNTIME_CPU_ARENA_H
#define MULTIRAMP_LIB_RUNTIME_CPU_ARENA_H

#include <cstddef>
#include <cstdint>
#include <vector>

namespace multiramp::cpu {

/// Allocates by first fit, from chunks in the order in which they were mapped.
/// A call that repeats its requests therefore gets the same addresses, and
/// touches no new page. One thread at a time may use it.
///
/// `malloc` would return large blocks to the system, which clears them again on
/// each call.
class Arena {
public:
  Arena() = default;
  Arena(const Arena &) = delete;
  ~Arena() { shrink(0); }

  /// Memory aligned to 64; or null.
  void *allocate(int64_t bytes);
  void release(void *memory);

  /// The bytes that are mapped.
  int64_t getCapacity() const { return capacity; }
  /// Unmaps chunks until at most `maxBytes` remain. No block may be in use.
  void shrink(int64_t maxBytes);

private:
  struct Chunk {
    std::byte *base;
    int64_t bytes;
    /// Rises with each chunk that is mapped.
    int64_t number;
    /// What blocks may take, which ends where the chunk does.
    int64_t usableBytes;
  };
  /// A free range, or the header that precedes a block in use.
  struct Extent {
    int64_t chunk;
    std::byte *begin;
    int64_t bytes;
  };

  bool grow(int64_t bytes);
  /// Unmaps the unused chunks, oldest first, for which `isDropped` holds.
  template <typename Predicate>
  void dropUnusedChunks(const Predicate &isDropped);

  std::vector<Chunk> chunks;
  /// In the order of chunks and addresses. No two in one chunk touch.
  std::vector<Extent> freeRanges;
  int64_t capacity = 0;
  int64_t usedBytes = 0;
  int64_t mostUsedBytes = 0;
  int64_t chunksMapped = 0;
};

} // namespace multiramp::cpu

#endif // MULTIRAMP_LIB_RUNTIME_CPU_ARENA_H
