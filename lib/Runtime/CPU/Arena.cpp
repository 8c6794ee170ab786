#include "lib/Runtime/CPU/Arena.h"

#include "lib/Support/Numbers.h"

#include <algorithm>
#include <new>
#include <tuple>

#include <sys/mman.h>

namespace multiramp::cpu {

static constexpr int64_t kAlignment = 64;
/// A multiple of any page size.
static constexpr int64_t kLeastChunkBytes = 64 << 10;
static constexpr int64_t kHugePageBytes = 2 << 20;
/// More than any address space, and little enough that no sum overflows.
static constexpr int64_t kMaxBlockBytes = int64_t{1} << 60;

/// A large chunk asks for huge pages, which fault and miss the TLB less often.
static std::byte *mapChunk(int64_t bytes) {
  int64_t slack = bytes < kHugePageBytes ? 0 : kHugePageBytes;
  void *mapped = ::mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    return nullptr;
  auto *base = static_cast<std::byte *>(mapped);
  if (slack == 0)
    return base;
  auto address = reinterpret_cast<intptr_t>(mapped);
  int64_t before = roundUp(address, kHugePageBytes) - address;
  if (before > 0)
    ::munmap(base, before);
  ::munmap(base + before + bytes, slack - before);
  ::madvise(base + before, bytes, MADV_HUGEPAGE);
  return base + before;
}

template <typename Predicate>
void Arena::dropUnusedChunks(const Predicate &isDropped) {
  std::erase_if(chunks, [&](const Chunk &chunk) {
    auto range =
        std::ranges::lower_bound(freeRanges, chunk.number, {}, &Extent::chunk);
    if (range == freeRanges.end() || range->chunk != chunk.number ||
        range->bytes != chunk.usableBytes || !isDropped(chunk))
      return false;
    freeRanges.erase(range);
    capacity -= chunk.bytes;
    ::munmap(chunk.base, chunk.bytes);
    return true;
  });
}

bool Arena::grow(int64_t bytes) {
  // Staggered, or the same element of all large arrays would share a cache set.
  int64_t stagger = chunksMapped % 8 * 7 * kAlignment;
  int64_t chunkBytes =
      roundUp(std::max(bytes + stagger, std::min(capacity, kHugePageBytes)),
              kLeastChunkBytes);
  // On small pages, which lie anywhere, a block that is meant to fill half of
  // the second cache overflows some of its sets.
  if (chunkBytes >= kHugePageBytes / 8)
    chunkBytes = std::max(chunkBytes, kHugePageBytes);
  // Unused chunks are too small for this block, but the next call may want
  // them. They stay while the arena is at most twice what it has needed.
  int64_t needed = std::max(mostUsedBytes, usedBytes + bytes);
  dropUnusedChunks([&](const Chunk &) {
    return capacity + chunkBytes > 2 * needed + kHugePageBytes;
  });
  std::byte *base = mapChunk(chunkBytes);
  if (!base) {
    dropUnusedChunks([](const Chunk &) { return true; });
    base = mapChunk(chunkBytes);
  }
  if (!base)
    return false;
  chunks.push_back({base, chunkBytes, chunksMapped, chunkBytes - stagger});
  freeRanges.push_back({chunksMapped++, base + stagger, chunkBytes - stagger});
  capacity += chunkBytes;
  return true;
}

void *Arena::allocate(int64_t bytes) {
  static_assert(sizeof(Extent) <= kAlignment);
  if (bytes < 0 || bytes > kMaxBlockBytes)
    return nullptr;
  bytes = kAlignment + roundUp(bytes, kAlignment);
  auto range = std::ranges::find_if(
      freeRanges, [&](const Extent &free) { return free.bytes >= bytes; });
  if (range == freeRanges.end()) {
    if (!grow(bytes))
      return nullptr;
    range = freeRanges.end() - 1;
  }
  std::byte *header = range->begin;
  new (header) Extent{range->chunk, header, bytes};
  range->begin += bytes;
  range->bytes -= bytes;
  if (range->bytes == 0)
    freeRanges.erase(range);
  usedBytes += bytes;
  mostUsedBytes = std::max(mostUsedBytes, usedBytes);
  return header + kAlignment;
}

void Arena::release(void *memory) {
  Extent block = *std::launder(reinterpret_cast<Extent *>(
      static_cast<std::byte *>(memory) - kAlignment));
  usedBytes -= block.bytes;
  auto touch = [](const Extent &first, const Extent &second) {
    return first.chunk == second.chunk &&
           first.begin + first.bytes == second.begin;
  };
  auto next = std::ranges::partition_point(freeRanges, [&](const Extent &free) {
    return std::tie(free.chunk, free.begin) <
           std::tie(block.chunk, block.begin);
  });
  bool joinsNext = next != freeRanges.end() && touch(block, *next);
  if (joinsNext)
    block.bytes += next->bytes;
  if (next != freeRanges.begin() && touch(next[-1], block)) {
    next[-1].bytes += block.bytes;
    if (joinsNext)
      freeRanges.erase(next);
  } else if (joinsNext) {
    *next = block;
  } else {
    freeRanges.insert(next, block);
  }
}

void Arena::shrink(int64_t maxBytes) {
  dropUnusedChunks([&](const Chunk &chunk) { return chunk.bytes > maxBytes; });
  dropUnusedChunks([&](const Chunk &) { return capacity > maxBytes; });
}

} // namespace multiramp::cpu
