// Each adds its sections and rows to the suite, and fails if a result is wrong.

#ifndef MULTIRAMP_TOOLS_BENCH_GROUPS_GROUPS_H
#define MULTIRAMP_TOOLS_BENCH_GROUPS_GROUPS_H

#include "tools/bench/Suite.h"

namespace multiramp::bench {

Result<void> addWorkloads(Suite &suite);
Result<void> addProducts(Suite &suite);
Result<void> addChecks(Suite &suite);
Result<void> addKernels(Suite &suite);
Result<void> addTransposes(Suite &suite);
Result<void> addClang(Suite &suite);
Result<void> addLoops(Suite &suite);
Result<void> addThreads(Suite &suite);
Result<void> addCompileTime(Suite &suite);
Result<void> addCalls(Suite &suite);
Result<void> addBatching(Suite &suite);
Result<void> addMemory(Suite &suite);

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_GROUPS_GROUPS_H
