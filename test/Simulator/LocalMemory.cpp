#include "test/Simulator/LocalMemory.h"

#include "test/Simulator/Memory.h"

#include <fmt/format.h>

#include <cstring>

namespace multiramp::sim {

LocalMemory::LocalMemory(std::span<const std::span<std::byte>> arrays,
                         unsigned items, unsigned warpSize)
    : arrays(arrays), warpSize(warpSize), warpEpochs(items),
      histories(arrays.size()) {}

void LocalMemory::beginBlock() {
  for (std::span<std::byte> bytes : arrays)
    std::memset(bytes.data(), kGarbage, bytes.size());
  ++block;
  ++blockEpoch;
}

std::optional<LocalMemory::Place> LocalMemory::find(uint64_t address,
                                                    uint64_t size) const {
  for (size_t k = 0; k < arrays.size(); ++k) {
    uint64_t offset = address - reinterpret_cast<uint64_t>(arrays[k].data());
    if (size <= arrays[k].size() && offset <= arrays[k].size() - size)
      return Place{k, offset};
  }
  return std::nullopt;
}

void LocalMemory::AccessPair::add(const RecordedAccess &access) {
  if (first.blockEpoch != access.blockEpoch || first.item == access.item)
    first = access;
  else
    last = access;
}

std::optional<std::string> LocalMemory::access(uint32_t item, Place place,
                                               uint64_t size, Use use) {
  uint32_t warp = item / warpSize;
  RecordedAccess now = {item, blockEpoch, warpEpochs[warp]};
  std::optional<std::string> race;
  auto check = [&](const RecordedAccess &before, const char *did) {
    if (before.blockEpoch == blockEpoch && before.item != item &&
        (before.item / warpSize != warp || before.warpEpoch == now.warpEpoch))
      race = fmt::format(
          "races on local memory that thread {} {}: a barrier is missing",
          before.item, did);
  };
  auto checkPair = [&](const AccessPair &pair, const char *did) {
    check(pair.first, did);
    check(pair.last, did);
  };

  // A module has the arrays of all its kernels, and most are never touched.
  histories[place.array].resize(arrays[place.array].size());
  for (ByteHistory &byte :
       std::span(histories[place.array]).subspan(place.offset, size)) {
    if (byte.copyingBlock == block && use != Use::EndCopy)
      return fmt::format("touches local memory that thread {} is copying to: a "
                         "wait is missing",
                         byte.writer.item);
    switch (use) {
    case Use::Read:
      check(byte.writer, "wrote");
      checkPair(byte.updaters, "updated");
      byte.readers.add(now);
      break;
    case Use::AtomicRead:
      check(byte.writer, "wrote");
      break;
    case Use::AtomicWrite:
      check(byte.writer, "wrote");
      byte.updaters.add(now);
      break;
    case Use::Write:
    case Use::BeginCopy:
      checkPair(byte.readers, "read");
      checkPair(byte.updaters, "updated");
      [[fallthrough]];
    case Use::EndCopy:
      byte.writer = now;
      byte.copyingBlock = use == Use::BeginCopy ? block : 0;
      break;
    }
    if (race)
      break;
  }
  return race;
}

} // namespace multiramp::sim
