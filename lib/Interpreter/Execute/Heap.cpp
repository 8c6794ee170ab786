#include "lib/Interpreter/Execute/Heap.h"

#include <algorithm>
#include <new>

namespace multiramp::interp {

static constexpr uint64_t kOneUse = uint64_t{1} << 32;
static constexpr uint64_t kLeastAlignment = 64;
static constexpr uint64_t kMostBytes = uint64_t{1} << 32;

Allocation &Heap::create() {
  if (freed.empty()) {
    auto name = static_cast<int64_t>(kOneUse + allocations.size());
    allocations.emplace_back().name = name;
    return allocations.back();
  }
  auto name = static_cast<int64_t>(kOneUse + freed.back());
  freed.pop_back();
  Allocation &allocation = allocations[static_cast<uint32_t>(name)];
  allocation.name = name;
  return allocation;
}

Allocation &Heap::borrow(uintptr_t begin, uintptr_t end) {
  Allocation &allocation = create();
  allocation.begin = begin;
  allocation.end = end;
  return allocation;
}

Allocation *Heap::allocate(const Request &request) {
  auto elements = static_cast<uint64_t>(request.elements);
  uint64_t alignment = std::max(request.alignment, kLeastAlignment);
  if (elements > kMostBytes / request.type.bytes() || alignment > kMostBytes)
    return nullptr;
  uint64_t bytes = elements * request.type.bytes();

  Allocation &allocation = create();
  allocation.storage.reset(new (std::nothrow) std::byte[bytes + alignment]());
  allocation.taints.reset(new (std::nothrow) Taint[elements]);
  if (!allocation.storage || !allocation.taints) {
    release(allocation);
    return nullptr;
  }
  std::fill_n(allocation.taints.get(), elements, request.initialTaint);
  auto address = reinterpret_cast<uintptr_t>(allocation.storage.get());
  allocation.begin = (address + alignment - 1) / alignment * alignment;
  allocation.end = allocation.begin + bytes;
  allocation.owner = request.owner;
  allocation.granuleLog2 = std::countr_zero(request.type.bytes());
  return &allocation;
}

void Heap::release(Allocation &allocation) {
  freed.push_back(allocation.name);
  allocation = Allocation();
}

} // namespace multiramp::interp
