// The local memory of the running block, and the races on it.

#ifndef MULTIRAMP_TEST_SIMULATOR_LOCALMEMORY_H
#define MULTIRAMP_TEST_SIMULATOR_LOCALMEMORY_H

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace multiramp::sim {

class LocalMemory {
public:
  enum class Use {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
    /// From here until `EndCopy`, no work-item may touch the bytes.
    BeginCopy,
    EndCopy,
  };
  struct Place {
    size_t array;
    size_t offset;
  };

  LocalMemory(std::span<const std::span<std::byte>> arrays, unsigned items,
              unsigned warpSize);

  void beginBlock();
  void passBarrier() { ++blockEpoch; }
  void passWarpBarrier(unsigned warp) { ++warpEpochs[warp]; }

  /// Nothing unless one array holds all of those bytes.
  std::optional<Place> find(uint64_t address, uint64_t size) const;
  /// Notes an access. If nothing orders it after an earlier one that conflicts,
  /// this says what is wrong.
  std::optional<std::string> access(uint32_t item, Place place, uint64_t size,
                                    Use use);

private:
  /// Who touched a byte, and how many barriers had passed.
  struct RecordedAccess {
    uint32_t item = 0;
    uint64_t blockEpoch = 0;
    uint64_t warpEpoch = 0;
  };
  /// Two are enough for one of them to differ from any other work-item.
  struct AccessPair {
    void add(const RecordedAccess &access);

    RecordedAccess first, last;
  };
  struct ByteHistory {
    RecordedAccess writer;
    AccessPair readers, updaters;
    /// The block in which `writer` began a copy that it has not waited for.
    uint64_t copyingBlock = 0;
  };

  std::span<const std::span<std::byte>> arrays;
  unsigned warpSize;
  uint64_t block = 0;
  uint64_t blockEpoch = 0;
  std::vector<uint64_t> warpEpochs;
  /// For each array.
  std::vector<std::vector<ByteHistory>> histories;
};

} // namespace multiramp::sim

#endif // MULTIRAMP_TEST_SIMULATOR_LOCALMEMORY_H
