// The CPU's default threads.

#ifndef MULTIRAMP_LIB_RUNTIME_CPU_THREADS_H
#define MULTIRAMP_LIB_RUNTIME_CPU_THREADS_H

#include "multiramp/Options.h"

namespace multiramp::cpu {

/// The cores on which this process may run.
unsigned countCores();

/// Runs a launch on at most `threads`, the caller among them, and on at most
/// one for each of `cores`; 0 threads sets no other bound.
///
/// All pools share the workers of the process. A worker starts with the first
/// launch that needs it. Where the system refuses a thread, the launch runs on
/// fewer. A forked child starts workers of its own.
std::shared_ptr<ThreadPool> createThreadPool(unsigned threads,
                                             unsigned cores = countCores());

} // namespace multiramp::cpu

#endif // MULTIRAMP_LIB_RUNTIME_CPU_THREADS_H
