#include "lib/Runtime/CPU/ScratchMemory.h"

#include <utility>

namespace multiramp::cpu {

static constinit thread_local ScratchMemory::TaskScope *innermostScope =
    nullptr;
/// The arena that this thread took last, whose memory its cache may still hold.
/// It may no longer exist, so it is only ever compared.
static constinit thread_local const void *lastArena = nullptr;

ScratchMemory::TaskScope::TaskScope(ScratchMemory &memory)
    : memory(memory), outer(std::exchange(innermostScope, this)) {}

ScratchMemory::TaskScope::~TaskScope() {
  innermostScope = outer;
  if (taken)
    taken->isTaken.store(false, std::memory_order_release);
}

ScratchMemory::~ScratchMemory() {
  for (TaskArena *next = newest; next;)
    delete std::exchange(next, next->older);
}

ScratchMemory::TaskArena &ScratchMemory::takeArena() {
  for (bool takesAny : {false, true})
    for (TaskArena *next = newest; next; next = next->older)
      if ((takesAny || next == lastArena) &&
          !next->isTaken.load(std::memory_order_relaxed) &&
          !next->isTaken.exchange(true, std::memory_order_acquire))
        return *next;
  auto *added = new TaskArena{.older = newest};
  while (!newest.compare_exchange_weak(added->older, added)) {
  }
  return *added;
}

Arena &ScratchMemory::getArena() {
  TaskScope *scope = innermostScope;
  if (!scope || &scope->memory != this)
    return ownArena;
  if (!scope->taken)
    lastArena = scope->taken = &takeArena();
  return scope->taken->arena;
}

void ScratchMemory::trim() {
  int64_t left = maxKeptBytes;
  auto keep = [&](Arena &arena) {
    if (arena.getCapacity() > left)
      arena.shrink(left);
    left -= arena.getCapacity();
  };
  for (TaskArena *next = newest; next; next = next->older)
    keep(next->arena);
  keep(ownArena);
}

} // namespace multiramp::cpu
