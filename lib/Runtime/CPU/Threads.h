// The CPU's default threads, on oneTBB.

#ifndef MULTIRAMP_LIB_RUNTIME_CPU_THREADS_H
#define MULTIRAMP_LIB_RUNTIME_CPU_THREADS_H

#include "multiramp/Options.h"

namespace multiramp::cpu {

/// At most `threads`, and at most one for each core; 0 sets no bound. No thread
/// starts before the first launch that needs one.
std::shared_ptr<ThreadPool> createThreadPool(unsigned threads);

} // namespace multiramp::cpu

#endif // MULTIRAMP_LIB_RUNTIME_CPU_THREADS_H
