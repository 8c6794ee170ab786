// Instructions that touch memory. Every access is checked against the
// allocation that its memref came from, so no program can reach other memory.

#include "lib/Interpreter/Execute/Executor.h"
#include "lib/Interpreter/Execute/Handlers.h"

#include "llvm/ADT/Twine.h"

#include <algorithm>
#include <cstring>

namespace multiramp::interp {
namespace {

using llvm::Twine;
using Op = const Instruction &;

template <typename T>
uint64_t readAs(const std::byte *source) {
  T bits;
  std::memcpy(&bits, source, sizeof(T));
  return bits;
}

// Copies of a fixed size compile to single moves.
uint64_t readBytes(const std::byte *source, unsigned bytes) {
  if (bytes >= 4)
    return bytes == 4 ? readAs<uint32_t>(source) : readAs<uint64_t>(source);
  return bytes == 1 ? readAs<uint8_t>(source) : readAs<uint16_t>(source);
}

void writeBytes(std::byte *target, uint64_t bits, unsigned bytes) {
  if (bytes == 4)
    std::memcpy(target, &bits, 4);
  else
    std::memcpy(target, &bits, bytes);
}

[[gnu::cold]] void failOutOfBounds(Op op, Executor &executor,
                                   unsigned dimension, Lane subscript,
                                   int64_t size) {
  if (subscript.taint != 0)
    executor.failTainted(op.site, "a subscript", subscript.taint);
  else
    executor.fail(op.site, "is out of bounds: subscript " + Twine(dimension) +
                               " is " + Twine(subscript.bits) +
                               ", and the size is " + Twine(size));
}

[[gnu::cold]] void failOutsideBuffer(Op op, Executor &executor,
                                     const Allocation &allocation,
                                     uintptr_t address) {
  executor.fail(op.site,
                "is out of bounds: it touches byte " +
                    Twine(static_cast<int64_t>(address - allocation.begin)) +
                    " of a buffer of " +
                    Twine(allocation.end - allocation.begin) + " bytes");
}

/// One instruction's way into one memref. A method that returns false has
/// reported a fault. Offsets are in elements, and wrap.
class Accessor {
public:
  Accessor(Op op, Descriptor memref, const Lane *frame, Executor &executor)
      : op(op), memref(memref), frame(frame), executor(executor),
        bytes(op.type.bytes()) {}
  Accessor(Op op, const Lane *frame, Executor &executor)
      : Accessor(op, op.memref, frame, executor) {}

  /// Adds the offset of lane `k` of the subscripts.
  template <bool CheckBounds>
  bool locate(uint32_t k, uint64_t &offset) const {
    for (unsigned d = 0; d < memref.rank; ++d) {
      Lane subscript = frame[op.list[d] + k];
      auto position = static_cast<uint64_t>(subscript.bits);
      if (subscript.taint != 0 ||
          (CheckBounds && position >= field(memref.size(d)))) [[unlikely]] {
        failOutOfBounds(op, executor, d, subscript, frame[memref.size(d)].bits);
        return false;
      }
      offset += position * field(memref.stride(d));
    }
    return true;
  }

  bool read(uint64_t offset, Lane &lane) const {
    uintptr_t address = addressOf(offset);
    const Allocation *allocation = reach(address, AccessKind::Read);
    if (!allocation)
      return false;
    Taint taint = 0;
    for (Taint granule : allocation->taintsAt(address, bytes))
      taint = std::max(taint, granule);
    lane = {op.type.wrap(readBytes(bytesAt(address), bytes)), taint};
    return true;
  }

  bool write(uint64_t offset, Lane lane) const {
    uintptr_t address = addressOf(offset);
    const Allocation *allocation = reach(address, AccessKind::Write);
    if (!allocation)
      return false;
    if (!allocation->writeError.empty()) [[unlikely]] {
      executor.fail(op.site, allocation->writeError);
      return false;
    }
    if (isPoison(lane.taint) && !allocation->taints) [[unlikely]] {
      executor.failTainted(op.site, "a value to store", lane.taint);
      return false;
    }
    std::ranges::fill(allocation->taintsAt(address, bytes), lane.taint);
    writeBytes(bytesAt(address), op.type.asUnsigned(lane.bits), bytes);
    return true;
  }

  bool checkAlignment(uint64_t offset) const {
    if (op.immediate == 0 || addressOf(offset) % op.immediate == 0)
      return true;
    executor.fail(op.site, "has an address that is not aligned to " +
                               Twine(op.immediate) + " bytes");
    return false;
  }

  /// Null after a fault.
  Allocation *allocation() const {
    Lane name = frame[memref.allocation()];
    if (name.taint != 0) [[unlikely]]
      return executor.failTainted(op.site, "a memref", name.taint);
    if (Allocation *found = executor.heap.find(name.bits)) [[likely]]
      return found;
    return executor.fail(op.site, "uses a buffer whose life has ended");
  }

  uintptr_t addressOf(uint64_t offset) const {
    return field(memref.base()) + ((field(memref.offset()) + offset) * bytes);
  }

private:
  uint64_t field(Slot slot) const {
    return static_cast<uint64_t>(frame[slot].bits);
  }

  const Allocation *reach(uintptr_t address, AccessKind kind) const {
    const Allocation *found = allocation();
    if (!found)
      return nullptr;
    if (!found->contains(address, bytes)) [[unlikely]] {
      failOutsideBuffer(op, executor, *found, address);
      return nullptr;
    }
    if (executor.observer) [[unlikely]]
      executor.observer->accessed(executor.program.sites[op.site], kind,
                                  {bytesAt(address), bytes});
    return found;
  }

  Op op;
  Descriptor memref;
  const Lane *frame;
  Executor &executor;
  unsigned bytes;
};

enum class Addressing : uint8_t { Subscripts, Run, Offsets };

template <Addressing Mode>
bool locateLane(Op op, const Lane *frame, Executor &executor, uint32_t k,
                uint64_t &offset) {
  Accessor memory(op, frame, executor);
  if (Mode == Addressing::Subscripts)
    return memory.locate<true>(k, offset);
  if (!memory.locate<false>(0, offset) ||
      (Mode == Addressing::Run && !memory.checkAlignment(offset)))
    return false;
  Lane distance = frame[op.c + k];
  if (distance.taint != 0) {
    executor.failTainted(op.site, "an offset", distance.taint);
    return false;
  }
  offset += static_cast<uint64_t>(distance.bits);
  return Mode == Addressing::Run || memory.checkAlignment(offset);
}

/// Calls `visit(k, offset)` for each active lane, until it returns false.
template <Addressing Mode, typename Fn>
bool forActiveLanes(Op op, const Lane *frame, Executor &executor, Fn visit) {
  for (uint32_t k = 0; k < op.lanes; ++k) {
    Lane active = op.b == kNoSlot ? Lane{-1} : frame[op.b + k];
    if (isPoison(active.taint)) {
      executor.failTainted(op.site, "a mask", active.taint);
      return false;
    }
    uint64_t offset = 0;
    if (active.bits != 0 &&
        !(locateLane<Mode>(op, frame, executor, k, offset) && visit(k, offset)))
      return false;
  }
  return true;
}

template <Addressing Mode>
const Instruction *loadActive(Op op, Lane *frame, Executor &executor) {
  if (op.b != kNoSlot)
    std::copy_n(frame + op.a, op.lanes, frame + op.result);
  Accessor memory(op, frame, executor);
  auto read = [&](uint32_t k, uint64_t offset) {
    return memory.read(offset, frame[op.result + k]);
  };
  return forActiveLanes<Mode>(op, frame, executor, read) ? &op + 1 : nullptr;
}

template <Addressing Mode>
const Instruction *storeActive(Op op, Lane *frame, Executor &executor) {
  Accessor memory(op, frame, executor);
  auto write = [&](uint32_t k, uint64_t offset) {
    return memory.write(offset, frame[op.a + k]);
  };
  return forActiveLanes<Mode>(op, frame, executor, write) ? &op + 1 : nullptr;
}

/// The offset of the `n`th element, in row-major order.
uint64_t offsetOfNth(Descriptor memref, const Lane *frame, uint64_t n) {
  uint64_t offset = 0;
  for (unsigned d = memref.rank; d-- > 0;) {
    auto size = static_cast<uint64_t>(frame[memref.size(d)].bits);
    offset += n % size * static_cast<uint64_t>(frame[memref.stride(d)].bits);
    n /= size;
  }
  return offset;
}

void describe(const Allocation &allocation, Descriptor memref, Lane *frame) {
  frame[memref.allocation()] = {allocation.name};
  frame[memref.base()] = {static_cast<int64_t>(allocation.begin)};
}

const Instruction *allocate(Op op, Lane *frame, Executor &executor,
                            Allocation::Owner owner) {
  Allocation *allocation =
      executor.allocate(op.site, {owner, op.type, frame[op.a].bits,
                                  static_cast<uint64_t>(op.immediate),
                                  op.flags & Lowered ? op.site : 0});
  if (!allocation)
    return nullptr;
  if (owner == Allocation::Owner::Stack)
    executor.thread().stackBuffers.push_back(allocation->name);
  describe(*allocation, op.memref, frame);
  return &op + 1;
}

} // namespace

[[gnu::flatten]] const Instruction *handlers::load(Op op, Lane *frame,
                                                   Executor &executor) {
  Accessor memory(op, frame, executor);
  uint64_t offset = 0;
  if (!memory.locate<true>(0, offset) || !memory.read(offset, frame[op.result]))
    return nullptr;
  return &op + 1;
}

[[gnu::flatten]] const Instruction *handlers::store(Op op, Lane *frame,
                                                    Executor &executor) {
  Accessor memory(op, frame, executor);
  uint64_t offset = 0;
  if (!memory.locate<true>(0, offset) || !memory.write(offset, frame[op.a]))
    return nullptr;
  return &op + 1;
}

const Instruction *handlers::loadLanes(Op op, Lane *frame, Executor &executor) {
  return loadActive<Addressing::Subscripts>(op, frame, executor);
}

const Instruction *handlers::storeLanes(Op op, Lane *frame,
                                        Executor &executor) {
  return storeActive<Addressing::Subscripts>(op, frame, executor);
}

const Instruction *handlers::loadRun(Op op, Lane *frame, Executor &executor) {
  return loadActive<Addressing::Run>(op, frame, executor);
}

const Instruction *handlers::storeRun(Op op, Lane *frame, Executor &executor) {
  return storeActive<Addressing::Run>(op, frame, executor);
}

const Instruction *handlers::gather(Op op, Lane *frame, Executor &executor) {
  return loadActive<Addressing::Offsets>(op, frame, executor);
}

const Instruction *handlers::scatter(Op op, Lane *frame, Executor &executor) {
  return storeActive<Addressing::Offsets>(op, frame, executor);
}

const Instruction *handlers::updateLanes(Op op, Lane *frame,
                                         Executor &executor) {
  Op combine = *(&op + 1);
  Accessor memory(op, frame, executor);
  auto update = [&](uint32_t k, uint64_t offset) {
    frame[combine.b] = frame[op.a + k];
    return memory.read(offset, frame[combine.a]) &&
           combine.handler(combine, frame, executor) &&
           memory.write(offset, frame[combine.result]);
  };
  if (!forActiveLanes<Addressing::Subscripts>(op, frame, executor, update))
    return nullptr;
  return &combine + 1;
}

const Instruction *handlers::copyMemory(Op op, Lane *frame,
                                        Executor &executor) {
  Descriptor target = {op.a, op.memref.rank};
  Accessor from(op, frame, executor);
  Accessor to(op, target, frame, executor);
  uint64_t elements = 1;
  for (unsigned d = 0; d < target.rank; ++d)
    elements *= static_cast<uint64_t>(frame[target.size(d)].bits);
  for (uint64_t n = 0; n < elements; ++n) {
    Lane lane;
    uint64_t source = offsetOfNth(op.memref, frame, n);
    uint64_t destination = offsetOfNth(target, frame, n);
    if (!from.read(source, lane) || !to.write(destination, lane))
      return nullptr;
  }
  return &op + 1;
}

const Instruction *handlers::allocateHeap(Op op, Lane *frame,
                                          Executor &executor) {
  return allocate(op, frame, executor, Allocation::Owner::Heap);
}

const Instruction *handlers::allocateStack(Op op, Lane *frame,
                                           Executor &executor) {
  return allocate(op, frame, executor, Allocation::Owner::Stack);
}

const Instruction *handlers::deallocate(Op op, Lane *frame,
                                        Executor &executor) {
  Allocation *allocation = Accessor(op, frame, executor).allocation();
  if (!allocation)
    return nullptr;
  if (allocation->owner != Allocation::Owner::Heap)
    return executor.fail(op.site,
                         "frees a buffer that memref.alloc did not make");
  executor.heap.release(*allocation);
  return &op + 1;
}

const Instruction *handlers::addressGlobal(Op op, Lane *frame,
                                           Executor &executor) {
  describe(*executor.heap.find(executor.globals[op.immediate]), op.memref,
           frame);
  return &op + 1;
}

const Instruction *handlers::markStack(Op op, Lane *frame, Executor &executor) {
  frame[op.result] = {
      static_cast<int64_t>(executor.thread().stackBuffers.size())};
  return &op + 1;
}

const Instruction *handlers::releaseStack(Op op, Lane *frame,
                                          Executor &executor) {
  executor.releaseStack(executor.thread(), frame[op.a].bits);
  return &op + 1;
}

} // namespace multiramp::interp
