#include "test/Unit/Allocations.h"

#include <cstdlib>
#include <new>

using namespace multiramp::test;

// A sanitizer has its own of each form, so one does not call another there.
void *operator new(size_t bytes, const std::nothrow_t &) noexcept {
  return allocations++ < allocationLimit ? std::malloc(bytes) : nullptr;
}

void *operator new(size_t bytes) {
  if (void *memory = operator new(bytes, std::nothrow))
    return memory;
  throw std::bad_alloc();
}

void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, size_t) noexcept { std::free(memory); }
