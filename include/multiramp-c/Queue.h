/* Running kernels. */

#ifndef MULTIRAMP_C_QUEUE_H
#define MULTIRAMP_C_QUEUE_H

#include "multiramp-c/Artifact.h"
#include "multiramp-c/Device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One argument of a call, made by the functions below. It only refers to the
 * data that it was made from, including the sizes and strides, and owns
 * nothing. */
typedef struct MrArgument {
  uint64_t opaque[6];
} MrArgument;

/* An integer can be passed to any parameter whose type represents it
 * exactly. */
MrArgument mrArgumentFromInt(int64_t value);
MrArgument mrArgumentFromUnsigned(uint64_t value);
/* The value is rounded to the parameter's floating-point type. */
MrArgument mrArgumentFromFloat(double value);
/* A number of exactly this type, from the low bits of `bits`. */
MrArgument mrArgumentFromBits(MrType type, uint64_t bits);
MrArgument mrArgumentFromBuffer(const MrBuffer *buffer);
/* A host array whose first element is at `data`. */
MrArgument mrArgumentFromArray(void *data, MrLayout layout);
/* A read-only host array, for a parameter that the kernel never writes. */
MrArgument mrArgumentFromConstArray(const void *data, MrLayout layout);
/* `tensor` points to a DLTensor of dlpack.h. */
MrArgument mrArgumentFromDLPack(const void *tensor);
/* The place for a result that is an array. A call that succeeds leaves a new
 * buffer there, which is dense and row-major, and which the caller destroys. */
MrArgument mrArgumentFromPlace(MrBuffer **place);

typedef struct MrQueueOptions {
  size_t structSize;
  /* Submit each dispatch alone, and wait for it. */
  bool eager;
  /* A batch is submitted once it has this many commands, or the work of this
   * many work-items. One that loops counts once for each iteration. */
  int64_t maxBatchCommands;
  int64_t maxBatchItems;
  const MrSetting *settings;
  size_t settingCount;
} MrQueueOptions;

/* The work-items of a launch. */
typedef struct MrLaunch {
  size_t structSize;
  /* The number of work-items. It is rounded up to a multiple of the group size,
   * and the extra work-items are not masked off. If `countsGroups` is set, this
   * is the number of groups instead. */
  MrSize3 extent;
  bool countsGroups;
  /* Leave this all zero to use the kernel's recommended size. */
  MrSize3 groupSize;
  const MrSetting *settings;
  size_t settingCount;
} MrLaunch;

typedef struct MrQueueStatistics {
  size_t structSize;
  /* Totals since the queue was created, not including transfers. */
  int64_t dispatches;
  int64_t submits;
  int64_t barriers;
  /* Dispatches that are recorded but not yet submitted. */
  int64_t pendingDispatches;
} MrQueueStatistics;

/* Work behaves as if it ran in the order in which it was queued. On a GPU it is
 * submitted in batches. On the CPU it has finished by the time the call
 * returns. Only one thread at a time may use a queue. */
typedef struct MrQueue MrQueue;

/* `options` may be null. */
MrError *mrQueueCreate(const MrDevice *device, const MrQueueOptions *options,
                       MrQueue **queue);
/* Calls a function. `results` has an array of rank 0 for each scalar result,
 * and a place for each array. The CPU uses host arrays in place; a GPU copies
 * them in, and copies the written ones back before returning. */
MrError *mrQueueCall(MrQueue *queue, const MrKernel *kernel,
                     const MrArgument *arguments, size_t argumentCount,
                     const MrArgument *results, size_t resultCount);
/* Launches a hand-scheduled kernel. */
MrError *mrQueueLaunch(MrQueue *queue, const MrKernel *kernel,
                       const MrLaunch *launch, const MrArgument *arguments,
                       size_t argumentCount);
/* Copies between two dense buffers that have the same type and length and do
 * not overlap. */
MrError *mrQueueCopy(MrQueue *queue, const MrBuffer *source,
                     const MrBuffer *destination);
/* Submits the recorded commands, without waiting. */
MrError *mrQueueFlush(MrQueue *queue);
/* Waits for all work, and returns its first failure since the last call to this
 * function. */
MrError *mrQueueSync(MrQueue *queue);
MrError *mrQueueGetStatistics(const MrQueue *queue,
                              MrQueueStatistics *statistics);
/* Waits for the queue's work. */
void mrQueueDestroy(MrQueue *queue);

/* The times of loop nests, slowest first. Any thread may use it. */
typedef struct MrProfile MrProfile;

typedef struct MrNestTime {
  size_t structSize;
  MrLocation location;
  /* How often the nest, or a part that was split from it, has started. */
  int64_t runs;
  int64_t nanoseconds;
} MrNestTime;

/* Takes the times of the nests that have run since the last such call. Only
 * functions that were compiled with `profile` count. */
MrError *mrQueueTakeProfile(MrQueue *queue, MrProfile **profile);
size_t mrProfileGetCount(const MrProfile *profile);
MrError *mrProfileGetNest(const MrProfile *profile, size_t index,
                          MrNestTime *nest);
void mrProfileDestroy(MrProfile *profile);

/* A point in the work of a queue. Any thread may use it. */
typedef struct MrEvent MrEvent;

/* Submits the recorded commands, and creates an event that marks their end. */
MrError *mrQueueRecord(MrQueue *queue, MrEvent **event);
/* Makes later work of `queue` start after `event`. */
MrError *mrQueueWaitFor(MrQueue *queue, const MrEvent *event);
MrError *mrEventWait(const MrEvent *event);
/* Waits for both events, which must belong to the same device. */
MrError *mrEventGetTimeSince(const MrEvent *event, const MrEvent *start,
                             int64_t *nanoseconds);
void mrEventDestroy(MrEvent *event);

#ifdef __cplusplus
}
#endif

#endif /* MULTIRAMP_C_QUEUE_H */
