// How the runtime and generated CPU code call each other. Saved artifacts
// depend on these layouts, so fields are only ever added at the end.
//
// Arguments come in the block that `GridKernel` describes. The block of a
// function ends with one address for each result: that of a scalar, or of an
// `ArrayPlace`. If the artifact has `profiledNests`, that of a `NestTimer`
// follows.
//
// The runtime calls generated code in the default floating-point mode, and
// restores the host's mode afterwards.

#ifndef MULTIRAMP_LIB_RUNTIME_CPU_ABI_H
#define MULTIRAMP_LIB_RUNTIME_CPU_ABI_H

#include <cstdint>

namespace multiramp::cpu {

struct CallContext;

/// The symbol `Artifact::entry` of a function. Returns 0 on success. With a
/// null context it runs on the calling thread, uses `malloc` and `free`, and
/// reports a failure by its return value alone.
using FunctionEntry = int32_t (*)(CallContext *context, const void *arguments);

using TaskBody = void (*)(void *closure, int64_t firstTask, int64_t endTask);

/// Where a function leaves a result that is an array, dense and row-major.
struct ArrayPlace {
  /// Memory aligned to 64, or null to fail the call. A negative size stands for
  /// one that overflowed. If this is null, the function uses `aligned_alloc`.
  void *(*allocate)(ArrayPlace *self, int64_t bytes);
  /// One for each dimension. The function sets them before it allocates.
  int64_t *sizes;
  /// The function sets it to the memory, which is then the caller's to free
  /// even if the call fails.
  void *data;
};

struct NestTimer {
  /// Charges the time from here on to `Artifact::profiledNests[nest]`.
  void (*enter)(NestTimer *self, int64_t nest);
};

/// Some work-items of one group.
struct WorkItems {
  /// The box of local ids to run: the whole group, or one item on a fiber of
  /// its own if the kernel has barriers.
  int64_t firstLocalId[3];
  int64_t endLocalId[3];
  int64_t groupId[3];
  int64_t groupSize[3];
  int64_t groupCount[3];
  /// `GridKernel::localBytes` for the group, aligned to 64.
  void *localMemory;
  void (*barrier)(WorkItems *self);
  /// A kernel may use only its `refuse`, and should then return.
  CallContext *context;
};

/// The symbol `GridKernel::name`.
using GridEntry = void (*)(const void *arguments, WorkItems *items);

/// The message of a check starts with one of these. After a refusal the call
/// has written nothing, so its outputs are not spoiled.
inline constexpr const char *refusalMark = "{r}", *failureMark = "{f}";

/// Any thread of a call may use it. Once a member has reported a failure, the
/// call fails with the first such report, whatever the entry returns; the entry
/// should free what it holds and return.
struct CallContext {
  /// Runs `body` on ranges that partition [0, tasks), and waits for them.
  void (*parallelFor)(CallContext *self, int64_t tasks, TaskBody body,
                      void *closure);
  /// Memory aligned to 64; or reports a failure and returns null. A negative
  /// size stands for one that overflowed.
  void *(*allocate)(CallContext *self, int64_t bytes);
  /// The task that allocated `memory` must release it, or the entry if that
  /// did.
  void (*release)(CallContext *self, void *memory);
  /// Refuses the call. Each `{}` in `message` stands for the next of `values`,
  /// and `{{` for a brace.
  void (*refuse)(CallContext *self, const char *message, const int64_t *values,
                 int64_t count);
  /// Checks the sizes and runs `Artifact::kernels[kernel]`. Returns 0, or
  /// reports a failure and returns 1.
  int32_t (*launch)(CallContext *self, int64_t kernel,
                    const int64_t groupCount[3], const int64_t groupSize[3],
                    const void *arguments);
};

} // namespace multiramp::cpu

#endif // MULTIRAMP_LIB_RUNTIME_CPU_ABI_H
