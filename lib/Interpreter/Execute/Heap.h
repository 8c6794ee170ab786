#ifndef MULTIRAMP_LIB_INTERPRETER_EXECUTE_HEAP_H
#define MULTIRAMP_LIB_INTERPRETER_EXECUTE_HEAP_H

#include "lib/Interpreter/Execute/Program.h"

#include <memory>
#include <string>

namespace multiramp::interp {

/// Addresses are integers, because a program may compute one that points
/// nowhere. Only an address inside an allocation becomes a pointer.
inline std::byte *bytesAt(uintptr_t address) {
  return std::bit_cast<std::byte *>(address);
}

/// The bytes that a memref and its views may touch.
struct Allocation {
  enum class Owner : uint8_t { Caller, Global, Heap, Stack };

  bool contains(uintptr_t address, uint64_t bytes) const {
    return address >= begin && address <= end && bytes <= end - address;
  }
  /// The taints of `bytes` bytes. Empty in the caller's memory, which can hold
  /// no poison.
  std::span<Taint> taintsAt(uintptr_t address, uint64_t bytes) const {
    if (!taints)
      return {};
    return {&taints[(address - begin) >> granuleLog2],
            &taints[((address - begin + bytes - 1) >> granuleLog2) + 1]};
  }

  /// Zero once it is freed. No two allocations of a run share a name.
  int64_t name = 0;
  uintptr_t begin = 0;
  uintptr_t end = 0;
  Owner owner = Owner::Caller;
  /// Why it may not be written, if it may not.
  std::string writeError;

  std::unique_ptr<std::byte[]> storage;
  /// One for each element of the type that it was allocated with.
  std::unique_ptr<Taint[]> taints;
  unsigned granuleLog2 = 0;
};

/// All the allocations of a run. A pointer to one lasts until the next is made.
class Heap {
public:
  struct Request {
    Allocation::Owner owner;
    NumberType type;
    int64_t elements;
    uint64_t alignment;
    Taint initialTaint;
  };

  Allocation &borrow(uintptr_t begin, uintptr_t end);
  /// Null if the host cannot spare the memory.
  Allocation *allocate(const Request &request);
  void release(Allocation &allocation);

  /// Null if it has been freed.
  Allocation *find(int64_t name) {
    Allocation &allocation = allocations[static_cast<uint32_t>(name)];
    return allocation.name == name ? &allocation : nullptr;
  }

private:
  Allocation &create();

  std::vector<Allocation> allocations;
  /// The names of freed allocations. A name is an index into `allocations`,
  /// under a count of that entry's uses.
  std::vector<int64_t> freed;
};

} // namespace multiramp::interp

#endif // MULTIRAMP_LIB_INTERPRETER_EXECUTE_HEAP_H
