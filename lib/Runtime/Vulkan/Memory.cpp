#include "lib/Runtime/Vulkan/Memory.h"

#include "lib/Support/Numbers.h"

#include <algorithm>

namespace multiramp::vulkan {

/// The most that `minStorageBufferOffsetAlignment` may be.
static constexpr int64_t kAlignment = 256;
/// A new block is as large as those before it together, within these bounds.
static constexpr int64_t kLeastBlockBytes = 1 << 20, kMostBlockBytes = 64 << 20;

static BlockHeap &heapOf(Context &context, Placement placement) {
  return context.heaps[static_cast<size_t>(placement)];
}

static void addGap(BlockHeap &heap, SharedBlock &shared, int64_t offset,
                   int64_t bytes) {
  if (bytes == 0)
    return;
  shared.gaps.emplace(offset, bytes);
  heap.gaps.emplace(bytes, &shared, offset);
}

/// Gives its size.
static int64_t removeGap(BlockHeap &heap, SharedBlock &shared, int64_t offset) {
  int64_t bytes = shared.gaps.extract(offset).mapped();
  heap.gaps.erase({bytes, &shared, offset});
  return bytes;
}

static Result<std::shared_ptr<SharedBlock>>
addBlock(Context &context, int64_t bytes, Placement placement) {
  BlockHeap &heap = heapOf(context, placement);
  auto shared = std::make_shared<SharedBlock>();
  shared->placement = placement;
  shared->bytes = bytes > kMostBlockBytes / 2
                      ? bytes
                      : std::max(bytes, std::clamp(heap.bytes, kLeastBlockBytes,
                                                   kMostBlockBytes));
  auto block = MemoryBlock::allocate(context, shared->bytes, placement);
  // The device may still have room for the buffer alone.
  if (!block && shared->bytes > bytes)
    block = MemoryBlock::allocate(context, shared->bytes = bytes, placement);
  if (!block)
    return block.error();
  shared->block = *std::move(block);
  heap.bytes += shared->bytes;
  return shared;
}

Result<std::unique_ptr<Memory>>
Memory::allocate(Context &context, int64_t bytes, Placement placement) {
  MULTIRAMP_TRY(context.checkNotLost());
  auto memory = std::make_unique<Memory>(context);
  memory->bytes = bytes = roundUp(bytes, kAlignment);

  BlockHeap &heap = heapOf(context, placement);
  std::lock_guard lock(heap.mutex);
  int64_t room = 0;
  if (auto best = heap.gaps.lower_bound({bytes, nullptr, 0});
      best != heap.gaps.end()) {
    memory->shared = std::get<SharedBlock *>(*best)->shared_from_this();
    memory->offset = std::get<2>(*best);
    room = removeGap(heap, *memory->shared, memory->offset);
  } else {
    MULTIRAMP_LET(fresh, addBlock(context, bytes, placement));
    memory->shared = fresh;
    room = fresh->bytes;
  }
  addGap(heap, *memory->shared, memory->offset + bytes, room - bytes);

  const MemoryBlock &block = *memory->shared->block;
  memory->address = block.getAddress() + memory->offset;
  if (std::byte *start = block.getHostPointer())
    memory->mapping = start + memory->offset;
  return memory;
}

Memory::~Memory() {
  if (!shared)
    return;
  BlockHeap &heap = heapOf(context, shared->placement);
  std::lock_guard lock(heap.mutex);
  if (shared->gaps.contains(offset + bytes))
    bytes += removeGap(heap, *shared, offset + bytes);
  if (auto after = shared->gaps.lower_bound(offset);
      after != shared->gaps.begin()) {
    auto [start, length] = *std::prev(after);
    if (start + length == offset) {
      bytes += removeGap(heap, *shared, start);
      offset = start;
    }
  }
  // The pool above keeps freed memory for reuse, so an empty block just goes.
  if (bytes == shared->bytes)
    heap.bytes -= bytes;
  else
    addGap(heap, *shared, offset, bytes);
}

VkDescriptorBufferInfo Memory::locate(const backend::Range &range) {
  const auto &memory = *static_cast<const Memory *>(range.memory);
  return {memory.shared->block->getBuffer(),
          static_cast<VkDeviceSize>(memory.offset + range.offset),
          static_cast<VkDeviceSize>(range.bytes)};
}

} // namespace multiramp::vulkan
