#include "test/Simulator/Launch.h"

#include <boost/context/detail/fcontext.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <set>
#include <unordered_set>

namespace multiramp::sim {
namespace {

// A faulting work-item is abandoned in the middle of generated code, which
// boost::context::fiber would try to unwind.
namespace fiber = boost::context::detail;

enum class Wait { Nothing, Barrier, WarpBarrier, Shuffle, Finished };

struct Item {
  uint32_t number = 0;
  Dim3 id = {};
  boost::context::stack_context stack;
  fiber::fcontext_t context = nullptr;

  Wait wait = Wait::Nothing;
  uint32_t site = 0;
  uint64_t lanes = 0;
  uint32_t value = 0;
  uint32_t source = 0;
  uint32_t received = 0;
  /// How often it has executed each site, while traffic is counted.
  std::map<uint32_t, uint32_t> visits;
};

/// Who touched a byte of local memory, and how many barriers had passed.
struct RecordedAccess {
  uint32_t item = 0;
  uint64_t blockEpoch = 0;
  uint64_t warpEpoch = 0;
};
struct ByteHistory {
  RecordedAccess writer;
  /// Two are enough for one of them to differ from any writer.
  RecordedAccess firstReader;
  RecordedAccess lastReader;
};

/// Stacks outlive launches, since mapping them is slow. The list is never
/// destroyed, as a launch may run in a client's destructor.
std::vector<boost::context::stack_context> &spareStacks() {
  static auto *stacks = new std::vector<boost::context::stack_context>;
  return *stacks;
}

bool advance(Dim3 &id, const Dim3 &limit) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (++id[axis] < limit[axis])
      return true;
    id[axis] = 0;
  }
  return false;
}

class BlockRunner {
public:
  BlockRunner(const SimLaunch &launch, Traffic *traffic)
      : launch(launch), traffic(traffic),
        items(launch.block[0] * launch.block[1] * launch.block[2]),
        warpEpochs(items.size()) {
    Dim3 id = {};
    for (uint32_t number = 0; number < items.size(); ++number) {
      items[number].number = number;
      items[number].id = id;
      advance(id, launch.block);
    }
    for (std::span<std::byte> bytes : launch.module.shared)
      histories.emplace_back(bytes.size());
    hidden.groups = launch.grid;
    std::ranges::copy(launch.block, hidden.groupSize.begin());
  }

  Status run() {
    do
      runBlock();
    while (!status.failed() && advance(blockId, launch.grid));
    for (Item &item : items)
      retire(item);
    if (traffic)
      traffic->least = everTouched.size();
    return status;
  }

  /// Called on the item's fiber. It returns when the item is woken.
  void suspend(Wait wait, uint64_t lanes, uint32_t site) {
    if (((lanes >> laneOf(*current)) & 1) == 0)
      fault(LaunchFailed, "its own lane is not in the mask");
    current->wait = wait;
    current->lanes = lanes;
    current->site = site;
    scheduler = fiber::jump_fcontext(scheduler, nullptr).fctx;
  }

  /// Called on the item's fiber, which never runs again.
  [[noreturn]] void fault(StatusCode code, std::string_view what) {
    blame(*current, code, what);
    fiber::jump_fcontext(scheduler, nullptr);
    std::abort();
  }

  void *access(uint64_t address, uint64_t size, uint32_t flags, uint32_t site) {
    auto holds = [&](const void *first, size_t count) {
      return SimMemory::SimAllocation{
          reinterpret_cast<uint64_t>(first), count, 0, {}}
          .contains(address, size);
    };
    auto *itself = reinterpret_cast<std::byte *>(address);
    bool writes = flags & hooks::Writes;
    if (!(flags & hooks::OnlyShared)) {
      const SimMemory::SimAllocation *found = launch.memory.find(address, size);
      if (found && (found->device == launch.device ||
                    found->device == SimMemory::kHost)) {
        if (traffic)
          count(address, size, writes, site);
        return found->at(address);
      }
      for (std::span<std::byte> bytes : launch.module.constants)
        if (!writes && holds(bytes.data(), bytes.size()))
          return itself;
    }
    for (size_t k = 0; k < histories.size() && !(flags & hooks::OnlyGlobal);
         ++k) {
      std::span<std::byte> bytes = launch.module.shared[k];
      if (!holds(bytes.data(), bytes.size()))
        continue;
      for (ByteHistory &byte :
           std::span(histories[k]).subspan(itself - bytes.data(), size))
        order(byte, flags);
      return itself;
    }
    const auto *top = static_cast<std::byte *>(current->stack.sp);
    if (holds(&hidden, sizeof(hidden)) ||
        holds(top - current->stack.size, current->stack.size))
      return itself;
    fault(IllegalAddress,
          fmt::format("{} {} bytes at {:#x}, which are in no live buffer",
                      writes ? "stores" : "loads", size, address));
  }

  uint32_t laneOf(const Item &item) const {
    return item.number % launch.warpSize;
  }

  const SimLaunch &launch;
  Dim3 blockId = {};
  Item *current = nullptr;
  /// The start of the hidden arguments of code object version 5.
  struct {
    Dim3 groups;
    std::array<uint16_t, 3> groupSize;
    std::array<uint16_t, 3> remainder;
  } hidden = {};

private:
  static void start(fiber::transfer_t from) {
    auto &runner = *static_cast<BlockRunner *>(from.data);
    runner.scheduler = from.fctx;
    runner.launch.kernel.entry(runner.launch.arguments);
    runner.suspend(Wait::Finished, UINT64_MAX, 0);
  }

  void blame(const Item &item, StatusCode code, std::string_view what) {
    status = {code, fmt::format("kernel {}, block ({}), thread ({}): {}",
                                launch.kernel.name, fmt::join(blockId, ", "),
                                fmt::join(item.id, ", "), what)};
  }

  static void retire(Item &item) {
    if (item.stack.sp)
      spareStacks().push_back(std::exchange(item.stack, {}));
  }

  void resume(Item &item) {
    if (status.failed())
      return;
    current = &item;
    item.wait = Wait::Nothing;
    item.context = fiber::jump_fcontext(item.context, this).fctx;
    if (item.wait == Wait::Finished)
      retire(item);
  }

  void begin(Item &item) {
    if (spareStacks().empty())
      spareStacks().push_back(
          boost::context::protected_fixedsize_stack(1 << 20).allocate());
    item.stack = spareStacks().back();
    spareStacks().pop_back();
    item.context = fiber::make_fcontext(item.stack.sp, item.stack.size, start);
    item.visits.clear();
    resume(item);
  }

  void runBlock() {
    for (std::span<std::byte> bytes : launch.module.shared)
      std::memset(bytes.data(), kGarbage, bytes.size());
    ++blockEpoch;
    for (Item &item : items)
      begin(item);
    do {
      for (size_t first = 0; first < items.size(); first += launch.warpSize)
        while (wakeInWarp(std::span(items).subspan(
            first, std::min<size_t>(launch.warpSize, items.size() - first))))
          ;
    } while (!status.failed() && passBarrier());
    if (traffic)
      traffic->touched += std::exchange(touchedInBlock, {}).size();
  }

  /// Finishes a shuffle or a warp barrier that all its live lanes have reached.
  bool wakeInWarp(std::span<Item> warp) {
    for (const Item &leader : warp) {
      Wait wait = leader.wait;
      uint32_t site = leader.site;
      if (status.failed() ||
          (wait != Wait::Shuffle && wait != Wait::WarpBarrier))
        continue;
      std::vector<Item *> party;
      for (Item &item : warp)
        if (item.wait != Wait::Finished && ((leader.lanes >> laneOf(item)) & 1))
          party.push_back(&item);
      auto isHere = [&](const Item *item) {
        return item->wait == wait && item->site == site;
      };
      if (!std::ranges::all_of(party, isHere))
        continue;
      for (Item *item : party) {
        uint32_t source = item->source % launch.warpSize;
        bool isPresent = source < warp.size() && isHere(&warp[source]);
        item->received =
            isPresent ? warp[source].value : 0x01010101U * kGarbage;
      }
      if (wait == Wait::WarpBarrier)
        ++warpEpochs[leader.number / launch.warpSize];
      for (Item *item : party)
        resume(*item);
      return true;
    }
    return false;
  }

  /// As on hardware, work-items that have finished count as having arrived.
  bool passBarrier() {
    auto isLive = [](const Item &item) { return item.wait != Wait::Finished; };
    auto leader = std::ranges::find_if(items, isLive);
    if (leader == items.end())
      return false;
    for (const Item &item : items) {
      if (isLive(item) &&
          (item.wait != Wait::Barrier || item.site != leader->site)) {
        blame(item, LaunchFailed, "waits for threads that wait somewhere else");
        return false;
      }
    }
    ++blockEpoch;
    for (Item &item : items)
      if (isLive(item))
        resume(item);
    return true;
  }

  /// Faults unless a barrier lies between this access and any that conflicts.
  void order(ByteHistory &byte, uint32_t flags) {
    uint32_t warp = current->number / launch.warpSize;
    RecordedAccess now = {current->number, blockEpoch, warpEpochs[warp]};
    auto check = [&](const RecordedAccess &before, const char *did) {
      if (before.blockEpoch == blockEpoch && before.item != now.item &&
          (before.item / launch.warpSize != warp ||
           before.warpEpoch == now.warpEpoch))
        fault(LaunchFailed,
              fmt::format("races on local memory that thread {} {}: a barrier "
                          "is missing",
                          before.item, did));
    };
    if (flags & hooks::Atomic)
      return check(byte.writer, "wrote");
    if (flags & hooks::Writes) {
      check(byte.firstReader, "read");
      check(byte.lastReader, "read");
      byte.writer = now;
      return;
    }
    check(byte.writer, "wrote");
    if (byte.firstReader.blockEpoch != blockEpoch)
      byte.firstReader = now;
    byte.lastReader = now;
  }

  /// The lanes of a warp that execute a site for the nth time do so together.
  void count(uint64_t address, uint64_t size, bool writes, uint32_t site) {
    constexpr uint64_t kSectorBytes = 32;
    uint32_t visit = current->visits[site]++;
    for (uint64_t sector = address / kSectorBytes;
         sector * kSectorBytes < address + size; ++sector) {
      touchedInBlock.emplace(current->number / launch.warpSize, site, visit,
                             sector);
      everTouched.insert((2 * sector) + (writes ? 1 : 0));
    }
  }

  Traffic *traffic;
  Status status;
  std::vector<Item> items;
  fiber::fcontext_t scheduler = nullptr;

  uint64_t blockEpoch = 0;
  std::vector<uint64_t> warpEpochs;
  /// For each of the module's shared globals.
  std::vector<std::vector<ByteHistory>> histories;

  std::set<std::tuple<uint32_t, uint32_t, uint32_t, uint64_t>> touchedInBlock;
  std::unordered_set<uint64_t> everTouched;
};

/// One launch runs at a time, whichever driver it is from.
std::mutex oneAtATime;
BlockRunner *running = nullptr;

} // namespace

Status run(const SimLaunch &launch, Traffic *traffic) {
  std::lock_guard lock(oneAtATime);
  BlockRunner runner(launch, traffic);
  running = &runner;
  Status status = runner.run();
  running = nullptr;
  return status;
}

uint32_t hooks::readRegister(uint32_t which) {
  if (which == LaneId)
    return running->laneOf(*running->current);
  const Dim3 *registers[] = {&running->current->id, &running->blockId,
                             &running->launch.block, &running->launch.grid};
  return (*registers[which / 3])[which % 3];
}

const void *hooks::implicitArguments() { return &running->hidden; }

void *hooks::access(uint64_t address, uint64_t size, uint32_t alignment,
                    uint32_t flags, uint32_t site) {
  if (size == 0)
    return reinterpret_cast<void *>(address);
  if (address % alignment != 0)
    running->fault(IllegalAddress,
                   fmt::format("misaligned address {:#x}, which must be a "
                               "multiple of {}",
                               address, alignment));
  return running->access(address, size, flags, site);
}

void hooks::barrier(uint32_t site) {
  running->suspend(Wait::Barrier, UINT64_MAX, site);
}

void hooks::warpBarrier(uint64_t lanes, uint32_t site) {
  running->suspend(Wait::WarpBarrier, lanes, site);
}

uint32_t hooks::shuffle(uint64_t lanes, uint32_t value, uint32_t source,
                        uint32_t site) {
  Item &item = *running->current;
  item.value = value;
  item.source = source;
  running->suspend(Wait::Shuffle, lanes, site);
  return item.received;
}

uint32_t hooks::dot4(uint32_t a, uint32_t isASigned, uint32_t b,
                     uint32_t isBSigned, uint32_t sum) {
  auto byteOf = [](uint32_t word, unsigned k, bool isSigned) -> int32_t {
    auto byte = static_cast<uint8_t>(word >> (8 * k));
    return isSigned ? static_cast<int8_t>(byte) : byte;
  };
  for (unsigned k = 0; k < 4; ++k)
    sum += byteOf(a, k, isASigned) * byteOf(b, k, isBSigned);
  return sum;
}

void hooks::trap() { running->fault(LaunchFailed, "traps"); }

} // namespace multiramp::sim
