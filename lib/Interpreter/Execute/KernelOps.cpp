// Launches. Groups run one after another, and within a group each work-item
// runs until it has to wait for others.

#include "lib/Interpreter/Execute/Executor.h"
#include "lib/Interpreter/Execute/Handlers.h"
#include "lib/Interpreter/Execute/MatrixProduct.h"

#include "llvm/ADT/Twine.h"

#include <algorithm>

namespace multiramp::interp {
namespace {

using Op = const Instruction &;

constexpr int64_t kMostItemsInGroup = 1 << 16;
constexpr int64_t kMostLanesInGroup = 1 << 26;

/// Steps x, y and z on, x fastest. Returns false once they wrap around.
bool advance(int64_t *id, const int64_t *limit) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (++id[axis] < limit[axis])
      return true;
    id[axis] = 0;
  }
  return false;
}

class Group {
public:
  Group(Executor &executor, size_t size) : executor(executor), items(size) {}

  /// `place` says where the first item is. Returns false after a fault.
  bool run(const Function &kernel, std::span<const Lane> arguments,
           std::array<int64_t, QueryCount> place) {
    for (Thread &item : items) {
      item.place = place;
      item.deferred.clear();
      item.start(kernel, arguments);
      if (executor.resume(item) == Executor::Stop::Faulted)
        return false;
      advance(&place[LocalId], &place[LocalSize]);
      ++place[LinearLocalId];
    }
    while (std::ranges::any_of(items, isWaiting))
      if (!wakeSome())
        return false;
    return true;
  }

private:
  static bool isWaiting(const Thread &item) { return item.next != nullptr; }

  static bool isShuffle(Op op) {
    return op.handler == handlers::exchange && op.lanes != 0;
  }

  /// Those that take part in the exchange at which item `index` waits.
  std::span<Thread> partyOf(size_t index) {
    auto size = static_cast<size_t>(items[index].next->immediate);
    if (size == 0)
      return items;
    size_t first = index / size * size;
    return std::span(items).subspan(first,
                                    std::min(size, items.size() - first));
  }

  bool wakeSome() {
    // A shuffle may go ahead without some, but only when nothing else can.
    for (bool allowAbsent : {false, true}) {
      for (size_t index = 0; index < items.size(); ++index) {
        const Instruction *op = items[index].next;
        if (!op)
          continue;
        auto isHere = [&](const Thread &item) { return item.next == op; };
        if (allowAbsent ? isShuffle(*op)
                        : std::ranges::all_of(partyOf(index), isHere))
          return wake(partyOf(index), *op);
      }
    }
    executor.fail(std::ranges::find_if(items, isWaiting)->next->site,
                  "is not reached by all the work-items that it waits for");
    return false;
  }

  bool wake(std::span<Thread> party, Op op) {
    if (op.handler == handlers::contract) {
      if (std::ssize(party) != op.immediate) {
        executor.fail(op.site, "needs a whole sub-group");
        return false;
      }
      multiplyMatrices(party, op);
    }
    for (Thread &item : party)
      if (item.next == &op && isShuffle(op))
        receive(item, party, op);
    return std::ranges::all_of(party, [&](Thread &item) {
      if (item.next != &op)
        return true;
      ++item.next;
      return executor.resume(item) != Executor::Stop::Faulted;
    });
  }

  static void receive(Thread &item, std::span<Thread> party, Op op) {
    Lane *result = item.frame() + op.result;
    Lane source = item.frame()[op.b];
    auto index = static_cast<uint64_t>(source.bits);
    if (source.taint == 0 && index < party.size() && party[index].next == &op)
      std::copy_n(party[index].frame() + op.a, op.lanes, result);
    else
      std::fill_n(result, op.lanes, Lane{0, op.site});
  }

  Executor &executor;
  std::vector<Thread> items;
};

/// Zero if a group of that size is too large to simulate.
int64_t countItems(const int64_t *size, const Function &kernel) {
  int64_t items = 1;
  for (unsigned axis = 0; axis < 3; ++axis)
    items *= std::clamp<int64_t>(size[axis], 0, kMostItemsInGroup + 1);
  bool fits = items <= kMostItemsInGroup &&
              items * kernel.frameLanes <= kMostLanesInGroup;
  return fits ? items : 0;
}

} // namespace

const Instruction *handlers::launch(Op op, Lane *frame, Executor &executor) {
  if (executor.thread().place[LocalSize] != 0)
    return executor.fail(op.site, "launches from inside a kernel");
  std::array<int64_t, QueryCount> place = {};
  for (unsigned axis = 0; axis < 3; ++axis) {
    place[GroupCount + axis] = frame[op.a + axis].bits;
    place[LocalSize + axis] = frame[op.a + 3 + axis].bits;
  }
  const Function &kernel = executor.program.functions[op.immediate];
  int64_t items = countItems(&place[LocalSize], kernel);
  if (items == 0)
    return executor.fail(op.site, "has a group that is empty, or too large for "
                                  "the interpreter");
  int64_t fewest = std::ranges::min(std::span(place).subspan(GroupCount, 3));
  if (fewest < 0)
    return executor.fail(op.site, "has a negative number of groups");
  if (fewest == 0)
    return &op + 1;

  Group group(executor, items);
  Thread owner;
  std::vector<Lane> arguments(op.list.size());
  std::ranges::transform(op.list, arguments.begin(),
                         [&](Slot slot) { return frame[slot]; });
  do {
    owner.start(executor.program.functions[op.b], {});
    if (executor.resume(owner) == Executor::Stop::Faulted)
      return nullptr;
    arguments.resize(op.list.size());
    arguments.insert(arguments.end(), owner.results.begin(),
                     owner.results.end());
    if (!group.run(kernel, arguments, place))
      return nullptr;
    executor.releaseStack(owner, 0);
  } while (advance(&place[GroupId], &place[GroupCount]));
  return &op + 1;
}

const Instruction *handlers::query(Op op, Lane *frame, Executor &executor) {
  const Thread &thread = executor.thread();
  if (thread.place[LocalSize] == 0)
    return executor.fail(op.site, "has no meaning outside a kernel");
  frame[op.result] = {thread.place[op.immediate]};
  return &op + 1;
}

const Instruction *handlers::exchange(Op op, Lane *, Executor &executor) {
  executor.thread().next = &op;
  return executor.stop(Executor::Stop::Waiting);
}

const Instruction *handlers::contract(Op op, Lane *frame, Executor &executor) {
  return exchange(op, frame, executor);
}

const Instruction *handlers::defer(Op op, Lane *frame, Executor &executor) {
  std::vector<Lane> kept(op.list.size());
  std::ranges::transform(op.list, kept.begin(),
                         [&](Slot slot) { return frame[slot]; });
  executor.thread().deferred.emplace_back(&op + 1, std::move(kept));
  return &op + 2;
}

const Instruction *handlers::runDeferred(Op op, Lane *, Executor &executor) {
  for (auto &[next, frame] : std::exchange(executor.thread().deferred, {}))
    if (!next->handler(*next, frame.data(), executor))
      return nullptr;
  return &op + 1;
}

} // namespace multiramp::interp
