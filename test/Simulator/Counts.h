// Counts what a launch would cost a GPU: sectors of device memory, passes
// through the banks of local memory, and the instructions that synchronize.

#ifndef MULTIRAMP_TEST_SIMULATOR_COUNTS_H
#define MULTIRAMP_TEST_SIMULATOR_COUNTS_H

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace multiramp::sim {

/// Totals over a launch. docs/testing.md defines each.
struct LaunchCounts {
  uint64_t groups = 0, items = 0;
  uint64_t globalAccesses = 0, sectors = 0, leastSectors = 0;
  uint64_t localAccesses = 0, bankPasses = 0, leastBankPasses = 0;
  uint64_t barriers = 0, shuffles = 0;
  uint64_t globalAtomics = 0, localAtomics = 0;
  uint64_t matrixOps = 0, asyncCopies = 0;

  std::string toJSON(std::string_view kernel) const;
};

/// One work-item's execution of a load, a store or an atomic.
struct ItemAccess {
  uint32_t item;
  /// Numbers the instruction.
  uint32_t site;
  /// In local memory, the offset in its array.
  uint64_t address;
  uint64_t size;
  /// The most bytes that one machine instruction moves.
  uint32_t width;
  bool isLocal;
  bool writes;
};

/// Work-items run one after another, so this puts the instructions of a warp
/// together again: the lanes that execute a site for the nth time since the
/// last barrier do so at once.
class AccessCounter {
public:
  AccessCounter(LaunchCounts &counts, unsigned items, unsigned warpSize);

  void record(const ItemAccess &access);
  /// Counts what was recorded. Called at each barrier and after each block.
  void flush();

private:
  struct LaneAccess {
    uint32_t visit;
    uint32_t item;
    uint64_t address;
  };
  /// What one warp did with one machine instruction.
  struct InstructionLog {
    uint64_t bytes = 0;
    bool isLocal = false;
    bool writes = false;
    std::vector<uint32_t> visits;
    std::vector<LaneAccess> accesses;
  };

  void countSectors(const InstructionLog &log,
                    std::span<const LaneAccess> lanes);
  void countBankPasses(const InstructionLog &log,
                       std::span<const LaneAccess> lanes);

  LaunchCounts &counts;
  unsigned warpSize;
  /// For each warp, by site and piece.
  std::vector<std::unordered_map<uint64_t, InstructionLog>> logs;
  /// A bit for each sector that was loaded, and one for each that was stored.
  std::unordered_map<uint64_t, uint64_t> everTouched;
  std::vector<uint64_t> scratch;
};

} // namespace multiramp::sim

#endif // MULTIRAMP_TEST_SIMULATOR_COUNTS_H
