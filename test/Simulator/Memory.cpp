#include "test/Simulator/Memory.h"

#include "lib/Support/Numbers.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>

namespace multiramp::sim {

/// All that the drivers promise.
static constexpr uint64_t kAlignment = 256;

uint64_t SimMemory::reserveAddresses(uint64_t size) {
  // The gap keeps an overrun from landing in the next allocation.
  constexpr uint64_t kGap = (1 << 20) + kAlignment;
  uint64_t span = roundUp(size, kAlignment) + kGap;
  if (endAddress - nextAddress < span) {
    uint64_t length = 2 * kBytesOnDevice;
    void *pages = mmap(nullptr, length, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
      return 0;
    nextAddress = reinterpret_cast<uint64_t>(pages) + kGap;
    endAddress = reinterpret_cast<uint64_t>(pages) + length;
  }
  nextAddress += span;
  return nextAddress - span;
}

uint64_t SimMemory::allocate(int device, uint64_t size) {
  if (size > kBytesOnDevice - usedBytes(device))
    return 0;
  std::shared_ptr<std::byte> bytes(static_cast<std::byte *>(std::aligned_alloc(
                                       kAlignment, roundUp(size, kAlignment))),
                                   std::free);
  uint64_t address = device == kHost ? reinterpret_cast<uint64_t>(bytes.get())
                                     : reserveAddresses(size);
  if (!bytes || address == 0)
    return 0;
  std::memset(bytes.get(), kGarbage, size);
  allocations[address] = {address, size, device, bytes};
  return address;
}

bool SimMemory::release(uint64_t address, bool isOnHost) {
  auto found = allocations.find(address);
  if (found == allocations.end() || (found->second.device == kHost) != isOnHost)
    return false;
  allocations.erase(found);
  return true;
}

void SimMemory::releaseAll(int device) {
  std::erase_if(allocations, [&](const auto &entry) {
    return entry.second.device == device;
  });
}

const SimMemory::SimAllocation *SimMemory::find(uint64_t address,
                                                uint64_t size) const {
  auto after = allocations.upper_bound(address);
  if (after == allocations.begin())
    return nullptr;
  const SimAllocation &allocation = std::prev(after)->second;
  return allocation.contains(address, size) ? &allocation : nullptr;
}

uint64_t SimMemory::usedBytes(int device) const {
  uint64_t total = 0;
  for (const auto &[address, allocation] : allocations)
    total += allocation.device == device ? allocation.size : 0;
  return total;
}

} // namespace multiramp::sim
