#include "test/Simulator/Counts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace multiramp::sim {

static constexpr uint64_t kSectorBytes = 32;
static constexpr uint64_t kBanks = 32;
static constexpr uint64_t kBankBytes = 4;

std::string LaunchCounts::toJSON(std::string_view kernel) const {
  const std::pair<const char *, uint64_t> fields[] = {
      {"groups", groups},
      {"items", items},
      {"global_accesses", globalAccesses},
      {"sectors", sectors},
      {"least_sectors", leastSectors},
      {"local_accesses", localAccesses},
      {"bank_passes", bankPasses},
      {"least_bank_passes", leastBankPasses},
      {"barriers", barriers},
      {"shuffles", shuffles},
      {"global_atomics", globalAtomics},
      {"local_atomics", localAtomics},
      {"matrix_ops", matrixOps},
      {"async_copies", asyncCopies}};
  // A kernel's symbol is a C identifier, so it needs no escapes.
  std::string line = fmt::format(R"({{"kernel": "{}")", kernel);
  for (auto [name, value] : fields)
    line += fmt::format(R"(, "{}": {})", name, value);
  return line + "}";
}

AccessCounter::AccessCounter(LaunchCounts &counts, unsigned items,
                             unsigned warpSize)
    : counts(counts), warpSize(warpSize),
      logs((items + warpSize - 1) / warpSize) {}

void AccessCounter::record(const ItemAccess &access) {
  for (uint64_t offset = 0; offset < access.size;) {
    uint64_t bytes =
        std::min<uint64_t>(access.width, std::bit_floor(access.size - offset));
    // A generic pointer may reach both memories from one site.
    uint64_t piece = (offset << 6) | (bytes << 1) | (access.isLocal ? 1 : 0);
    InstructionLog &log =
        logs[access.item / warpSize][(piece << 24) ^ access.site];
    if (log.visits.empty())
      log = {bytes, access.isLocal, access.writes,
             std::vector<uint32_t>(warpSize), std::move(log.accesses)};
    log.accesses.push_back({log.visits[access.item % warpSize]++, access.item,
                            access.address + offset});
    offset += bytes;
  }
}

void AccessCounter::flush() {
  for (auto &warp : logs) {
    for (auto &[key, log] : warp) {
      std::ranges::sort(log.accesses, {}, [](const LaneAccess &access) {
        return std::pair(access.visit, access.item);
      });
      for (std::span<const LaneAccess> rest = log.accesses; !rest.empty();) {
        size_t count = 1;
        while (count < rest.size() && rest[count].visit == rest[0].visit)
          ++count;
        if (log.isLocal)
          countBankPasses(log, rest.first(count));
        else
          countSectors(log, rest.first(count));
        rest = rest.subspan(count);
      }
      log.accesses.clear();
      std::ranges::fill(log.visits, 0);
    }
  }
}

/// Adds the numbers of the aligned units that `size` bytes overlap.
static void appendUnits(std::vector<uint64_t> &units, uint64_t address,
                        uint64_t size, uint64_t unitBytes) {
  for (uint64_t unit = address / unitBytes; unit * unitBytes < address + size;
       ++unit)
    units.push_back(unit);
}

static void removeDuplicates(std::vector<uint64_t> &values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

void AccessCounter::countSectors(const InstructionLog &log,
                                 std::span<const LaneAccess> lanes) {
  scratch.clear();
  for (const LaneAccess &lane : lanes)
    appendUnits(scratch, lane.address, log.bytes, kSectorBytes);
  removeDuplicates(scratch);
  ++counts.globalAccesses;
  counts.sectors += scratch.size();
  for (uint64_t sector : scratch) {
    uint64_t position = (2 * sector) + (log.writes ? 1 : 0);
    uint64_t &word = everTouched[position / 64];
    uint64_t bit = uint64_t{1} << (position % 64);
    counts.leastSectors += (word & bit) == 0 ? 1 : 0;
    word |= bit;
  }
}

/// The banks serve as many consecutive lanes at a time as could fill them. Such
/// a phase takes a pass for each distinct word of its busiest bank.
void AccessCounter::countBankPasses(const InstructionLog &log,
                                    std::span<const LaneAccess> lanes) {
  uint64_t lanesInPhase = kBanks * kBankBytes / std::max(log.bytes, kBankBytes);
  ++counts.localAccesses;
  while (!lanes.empty()) {
    uint64_t phase = lanes.front().item / lanesInPhase;
    scratch.clear();
    for (; !lanes.empty() && lanes.front().item / lanesInPhase == phase;
         lanes = lanes.subspan(1))
      appendUnits(scratch, lanes.front().address, log.bytes, kBankBytes);
    removeDuplicates(scratch);
    std::array<uint64_t, kBanks> words = {};
    for (uint64_t word : scratch)
      ++words[word % kBanks];
    counts.bankPasses += std::ranges::max(words);
    ++counts.leastBankPasses;
  }
}

} // namespace multiramp::sim
