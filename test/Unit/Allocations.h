// Counts the calls of operator new, and makes them fail. A test that uses this
// links Allocations.cpp, which replaces the operator for the whole program.

#ifndef MULTIRAMP_TEST_UNIT_ALLOCATIONS_H
#define MULTIRAMP_TEST_UNIT_ALLOCATIONS_H

#include <cstdint>

namespace multiramp::test {

/// How many allocations this thread has asked for.
inline thread_local int64_t allocations;
/// This thread's allocations fail from this count on.
inline thread_local int64_t allocationLimit = INT64_MAX;

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_ALLOCATIONS_H
