#include "lib/Runtime/CPU/Fibers.h"

#include "lib/Support/Errors.h"

#include <boost/context/fiber.hpp>

#include <cerrno>
#include <span>
#include <system_error>

#include <sys/mman.h>

namespace multiramp::cpu {

namespace context = boost::context;

/// Pages are backed only once they are touched. The guard is a multiple of any
/// page size.
static constexpr size_t kGuardBytes = 64 << 10;
static constexpr size_t kStackBytes = 512 << 10;
static constexpr size_t kSlotBytes = kGuardBytes + kStackBytes;

struct FiberTeam::Fiber : WorkItems {
  /// The team's loop, which is suspended while this work-item runs.
  context::fiber loop;

  void yield() { loop = std::move(loop).resume(); }
};

namespace {
struct BorrowedStack {
  void deallocate(context::stack_context &) {}
};
} // namespace

Result<std::unique_ptr<FiberTeam>> FiberTeam::create(size_t items) {
  auto fail = [&](std::string_view call) {
    return makeError("cannot make stacks for {} work-items: {} failed: {}",
                     items, call, std::generic_category().message(errno));
  };
  void *stacks = ::mmap(nullptr, items * kSlotBytes, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stacks == MAP_FAILED)
    return fail("mmap");
  std::unique_ptr<FiberTeam> team(
      new FiberTeam(static_cast<std::byte *>(stacks), items));
  for (size_t n = 0; n < items; ++n)
    if (::mprotect(team->stacks + n * kSlotBytes + kGuardBytes, kStackBytes,
                   PROT_READ | PROT_WRITE) != 0)
      return fail("mprotect");
  return team;
}

FiberTeam::FiberTeam(std::byte *stacks, size_t items)
    : stacks(stacks), fibers(items) {}

FiberTeam::~FiberTeam() { ::munmap(stacks, size() * kSlotBytes); }

size_t FiberTeam::size() const { return fibers.size(); }

void FiberTeam::run(GridEntry entry, const void *arguments,
                    const WorkItems &group) {
  const int64_t *extent = group.groupSize;
  std::span team(fibers.data(), extent[0] * extent[1] * extent[2]);
  std::vector<context::fiber> waiting;
  waiting.reserve(team.size());
  for (Fiber &fiber : team) {
    auto n = static_cast<int64_t>(waiting.size());
    static_cast<WorkItems &>(fiber) = group;
    for (int64_t axis = 0, rest = n; axis < 3; rest /= extent[axis++]) {
      fiber.firstLocalId[axis] = rest % extent[axis];
      fiber.endLocalId[axis] = fiber.firstLocalId[axis] + 1;
    }
    fiber.barrier = [](WorkItems *self) {
      static_cast<Fiber *>(self)->yield();
    };
    // Staggered, or the tops of all stacks would share a few cache sets.
    size_t stagger = n % 16 * 256;
    context::stack_context stack;
    stack.size = kStackBytes - stagger;
    stack.sp = stacks + (n + 1) * kSlotBytes - stagger;
    waiting.emplace_back(
        std::allocator_arg, context::preallocated(stack.sp, stack.size, stack),
        BorrowedStack(), [&fiber, entry, arguments](context::fiber &&loop) {
          fiber.loop = std::move(loop);
          entry(arguments, &fiber);
          return std::move(fiber.loop);
        });
  }
  // Each pass takes every work-item to its next barrier, or to its end.
  while (!waiting.empty()) {
    for (context::fiber &item : waiting)
      item = std::move(item).resume();
    std::erase_if(waiting, [](const context::fiber &item) { return !item; });
  }
}

Result<std::unique_ptr<FiberTeam>> FiberPool::take(size_t items) {
  std::unique_lock lock(mutex);
  for (auto team = idle.begin(); team != idle.end(); ++team) {
    if ((*team)->size() < items)
      continue;
    std::unique_ptr<FiberTeam> taken = std::move(*team);
    idle.erase(team);
    idleStacks -= taken->size();
    return taken;
  }
  lock.unlock();
  return FiberTeam::create(items);
}

void FiberPool::giveBack(std::unique_ptr<FiberTeam> team) {
  std::lock_guard lock(mutex);
  idleStacks += team->size();
  idle.push_back(std::move(team));
  while (idleStacks > kMaxStacks) {
    idleStacks -= idle.front()->size();
    idle.erase(idle.begin());
  }
}

} // namespace multiramp::cpu
