#ifndef MULTIRAMP_TEST_SIMULATOR_MEMORY_H
#define MULTIRAMP_TEST_SIMULATOR_MEMORY_H

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>

namespace multiramp::sim {

/// What fresh memory holds, so that code which counts on zeros fails.
inline constexpr int kGarbage = 0xCD;

/// Device memory and pinned host memory. A device address points at pages that
/// the host may not touch, and is never handed out twice; the bytes are
/// elsewhere.
class SimMemory {
public:
  static constexpr int kHost = -1;
  static constexpr uint64_t kBytesOnDevice = uint64_t{4} << 30;

  struct SimAllocation {
    bool contains(uint64_t first, uint64_t count) const {
      return first >= address && count <= size &&
             first - address <= size - count;
    }
    std::byte *at(uint64_t first) const {
      return bytes.get() + (first - address);
    }

    uint64_t address;
    uint64_t size;
    /// Or kHost.
    int device;
    std::shared_ptr<std::byte> bytes;
  };

  /// Zero if there is no room.
  uint64_t allocate(int device, uint64_t size);
  /// False unless an allocation of that kind starts there.
  bool release(uint64_t address, bool isOnHost);
  void releaseAll(int device);

  /// The live allocation that holds all of those bytes, or null.
  const SimAllocation *find(uint64_t address, uint64_t size) const;
  uint64_t usedBytes(int device) const;

private:
  uint64_t reserveAddresses(uint64_t size);

  std::map<uint64_t, SimAllocation> allocations;
  uint64_t nextAddress = 0;
  uint64_t endAddress = 0;
};

} // namespace multiramp::sim

#endif // MULTIRAMP_TEST_SIMULATOR_MEMORY_H
