#include "test/Simulator/Launch.h"

#include "test/Simulator/LocalMemory.h"
#include "test/Simulator/MatrixUnits.h"

#include <boost/context/detail/fcontext.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <deque>
#include <mutex>

namespace multiramp::sim {
namespace {

// A faulting work-item is abandoned in the middle of generated code, which
// boost::context::fiber would try to unwind.
namespace fiber = boost::context::detail;

enum class Wait { Nothing, Barrier, WarpBarrier, Shuffle, Gather, Finished };

struct PendingCopy {
  std::byte *target;
  uint32_t size;
  std::array<std::byte, 16> bytes;
  /// How many groups the work-item had committed before it.
  uint64_t group;
};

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
  /// What it gives to `gatherInWarp`.
  std::byte *offered = nullptr;

  std::deque<PendingCopy> copies;
  uint64_t committedGroups = 0;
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
  BlockRunner(const SimLaunch &launch, LaunchCounts *wanted)
      : launch(launch), counts(wanted ? *wanted : ignored),
        items(launch.block[0] * launch.block[1] * launch.block[2]),
        local(launch.module.shared, items.size(), launch.warpSize) {
    Dim3 id = {};
    for (uint32_t number = 0; number < items.size(); ++number) {
      items[number].number = number;
      items[number].id = id;
      advance(id, launch.block);
    }
    if (wanted)
      counter.emplace(counts, items.size(), launch.warpSize);
    hidden.groups = launch.grid;
    std::ranges::copy(launch.block, hidden.groupSize.begin());
  }

  Status run() {
    do
      runBlock();
    while (!status.failed() && advance(blockId, launch.grid));
    for (Item &item : items)
      retire(item);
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

  /// Called on the item's fiber, for an instruction that takes a whole warp.
  /// Gives what each lane offered. Lane 0 wakes first.
  std::span<std::byte *const> gatherInWarp(std::byte *offered, uint32_t site) {
    current->offered = offered;
    suspend(Wait::Gather, UINT64_MAX, site);
    return gathered;
  }

  void checkAlignment(uint64_t address, uint32_t alignment) {
    if (address % alignment != 0)
      fault(IllegalAddress,
            fmt::format("misaligned address {:#x}, which must be a multiple "
                        "of {}",
                        address, alignment));
  }

  void *access(uint64_t address, uint64_t size, uint32_t width, uint32_t flags,
               uint32_t site) {
    auto holds = [&](const void *first, size_t count) {
      return SimMemory::SimAllocation{
          reinterpret_cast<uint64_t>(first), count, 0, {}}
          .contains(address, size);
    };
    auto *itself = reinterpret_cast<std::byte *>(address);
    bool writes = flags & hooks::Writes, isAtomic = flags & hooks::Atomic;
    if (!(flags & hooks::OnlyShared)) {
      const SimMemory::SimAllocation *found = launch.memory.find(address, size);
      if (found && (found->device == launch.device ||
                    found->device == SimMemory::kHost)) {
        if ((flags & hooks::OnlyCoarse) && found->device == SimMemory::kHost)
          fault(IllegalAddress, "uses an atomic that needs coarse-grained "
                                "memory on the host's memory");
        count({current->number, site, address, size, width, false, writes});
        counts.globalAtomics += isAtomic && writes ? 1 : 0;
        return found->at(address);
      }
      for (std::span<std::byte> bytes : launch.module.constants)
        if (!writes && holds(bytes.data(), bytes.size()))
          return itself;
    }
    if (!(flags & hooks::OnlyGlobal) && local.find(address, size)) {
      using enum LocalMemory::Use;
      uint64_t offset = useLocal(address, size,
                                 isAtomic ? (writes ? AtomicWrite : AtomicRead)
                                          : (writes ? Write : Read));
      count({current->number, site, offset, size, width, true, writes});
      counts.localAtomics += isAtomic && writes ? 1 : 0;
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

  /// Checks an access to local memory, and gives its offset in its array.
  uint64_t useLocal(uint64_t address, uint64_t size, LocalMemory::Use use) {
    std::optional<LocalMemory::Place> place = local.find(address, size);
    if (!place)
      fault(IllegalAddress,
            fmt::format("{} bytes at {:#x} are in no local array", size,
                        address));
    if (auto race = local.access(current->number, *place, size, use))
      fault(LaunchFailed, *race);
    return place->offset;
  }

  void count(const ItemAccess &access) {
    if (counter)
      counter->record(access);
  }

  uint32_t laneOf(const Item &item) const {
    return item.number % launch.warpSize;
  }

  const SimLaunch &launch;
  LaunchCounts ignored;
  LaunchCounts &counts;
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
    item.copies.clear();
    resume(item);
  }

  void runBlock() {
    local.beginBlock();
    ++counts.groups;
    counts.items += items.size();
    for (Item &item : items)
      begin(item);
    do {
      for (size_t first = 0; first < items.size(); first += launch.warpSize)
        while (wakeInWarp(std::span(items).subspan(
            first, std::min<size_t>(launch.warpSize, items.size() - first))))
          ;
      if (counter)
        counter->flush();
    } while (!status.failed() && passBarrier());
  }

  /// Finishes an instruction of the warp that all its live lanes have reached.
  bool wakeInWarp(std::span<Item> warp) {
    for (const Item &leader : warp) {
      Wait wait = leader.wait;
      uint32_t site = leader.site;
      if (status.failed() || wait == Wait::Barrier || wait == Wait::Finished)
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
      if (wait == Wait::WarpBarrier) {
        local.passWarpBarrier(leader.number / launch.warpSize);
      } else if (wait == Wait::Gather) {
        if (party.size() != launch.warpSize)
          blame(leader, LaunchFailed,
                "a matrix instruction needs every lane of its warp");
        gathered.clear();
        for (Item *item : party)
          gathered.push_back(item->offered);
      } else {
        ++counts.shuffles;
        for (Item *item : party) {
          uint32_t source = item->source % launch.warpSize;
          bool isPresent = source < warp.size() && isHere(&warp[source]);
          item->received =
              isPresent ? warp[source].value : 0x01010101U * kGarbage;
        }
      }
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
    local.passBarrier();
    ++counts.barriers;
    for (Item &item : items)
      if (isLive(item))
        resume(item);
    return true;
  }

  Status status;
  std::vector<Item> items;
  fiber::fcontext_t scheduler = nullptr;
  LocalMemory local;
  std::optional<AccessCounter> counter;
  /// Lasts until each lane of the warp has gone on to its next wait.
  std::vector<std::byte *> gathered;
};

/// One launch runs at a time, whichever driver it is from.
std::mutex oneAtATime;
BlockRunner *running = nullptr;

} // namespace

Status run(const SimLaunch &launch, LaunchCounts *counts) {
  std::lock_guard lock(oneAtATime);
  BlockRunner runner(launch, counts);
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
                    uint32_t width, uint32_t flags, uint32_t site) {
  if (size == 0)
    return reinterpret_cast<void *>(address);
  running->checkAlignment(address, alignment);
  return running->access(address, size, width, flags, site);
}

void hooks::beginCopy(uint64_t target, uint64_t source, uint32_t size,
                      uint32_t sourceSize, uint32_t site) {
  Item &item = *running->current;
  if (sourceSize > size)
    running->fault(LaunchFailed, "copies from more bytes than it copies to");
  PendingCopy copy = {
      reinterpret_cast<std::byte *>(target), size, {}, item.committedGroups};
  if (sourceSize != 0)
    std::memcpy(copy.bytes.data(),
                access(source, sourceSize, size, size, OnlyGlobal, site),
                sourceSize);
  running->checkAlignment(target, size);
  uint64_t offset =
      running->useLocal(target, size, LocalMemory::Use::BeginCopy);
  running->count({item.number, site, offset, size, size, true, true});
  ++running->counts.asyncCopies;
  item.copies.push_back(copy);
}

void hooks::commitCopies() { ++running->current->committedGroups; }

void hooks::awaitCopies(uint32_t pending) {
  Item &item = *running->current;
  for (; !item.copies.empty() &&
         item.copies.front().group + pending < item.committedGroups;
       item.copies.pop_front()) {
    const PendingCopy &copy = item.copies.front();
    running->useLocal(reinterpret_cast<uint64_t>(copy.target), copy.size,
                      LocalMemory::Use::EndCopy);
    std::memcpy(copy.target, copy.bytes.data(), copy.size);
  }
}

/// Lanes 8m to 8m + 7 give the rows of matrix m. Each four lanes receive a row,
/// or a column if it is transposed.
void hooks::loadMatrices(void *words, uint64_t row, uint32_t count,
                         uint32_t isTransposed, uint32_t site) {
  constexpr uint32_t kRowBytes = 16;
  uint32_t item = running->current->number;
  uint32_t lane = running->laneOf(*running->current);
  std::span<std::byte *const> rows =
      running->gatherInWarp(reinterpret_cast<std::byte *>(row), site);
  if (lane < 8 * count) {
    running->checkAlignment(row, kRowBytes);
    uint64_t offset = running->useLocal(row, kRowBytes, LocalMemory::Use::Read);
    running->count({item, site, offset, kRowBytes, kRowBytes, true, false});
  }
  auto *halves = static_cast<uint16_t *>(words);
  for (uint32_t half = 0; half < 2 * count; ++half) {
    uint32_t y = lane / 4, x = (2 * (lane % 4)) + (half % 2);
    if (isTransposed)
      std::swap(x, y);
    std::byte *element = rows[(8 * (half / 2)) + y] + (2 * x);
    running->useLocal(reinterpret_cast<uint64_t>(element), 2,
                      LocalMemory::Use::Read);
    std::memcpy(&halves[half], element, 2);
  }
}

void hooks::multiplyMatrices(uint64_t instruction, void *registers,
                             uint32_t site) {
  std::span<std::byte *const> all =
      running->gatherInWarp(static_cast<std::byte *>(registers), site);
  if (running->laneOf(*running->current) != 0)
    return;
  auto unit = std::bit_cast<MatrixInstruction>(instruction);
  if (unit.countLanes() != all.size())
    running->fault(LaunchFailed, "this chip lacks the matrix instruction");
  if (!unit.multiply(all))
    running->fault(LaunchFailed, "the two halves of the wave hold different "
                                 "copies of a matrix fragment");
  ++running->counts.matrixOps;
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
