/* Devices, and arrays in their memory. Any thread may use these handles. */

#ifndef MULTIRAMP_C_DEVICE_H
#define MULTIRAMP_C_DEVICE_H

#include "multiramp-c/Core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The bits of MrDeviceInfo's `features`. */
enum {
  MR_FEATURE_INT8 = 1 << 0,
  MR_FEATURE_INT16 = 1 << 1,
  MR_FEATURE_FLOAT16 = 1 << 2,
  MR_FEATURE_FLOAT64 = 1 << 3,
  MR_FEATURE_STORAGE8 = 1 << 4,
  MR_FEATURE_STORAGE16 = 1 << 5,
  MR_FEATURE_ATOMICS32 = 1 << 6,
  MR_FEATURE_ATOMICS64 = 1 << 7,
  MR_FEATURE_SUBGROUPS = 1 << 8,
  MR_FEATURE_SHUFFLE8 = 1 << 9,
  MR_FEATURE_SHUFFLE16 = 1 << 10,
  MR_FEATURE_SHUFFLE32 = 1 << 11,
  MR_FEATURE_SHUFFLE64 = 1 << 12,
  MR_FEATURE_BUFFER_ATOMICS64 = 1 << 13,
  MR_FEATURE_LOCAL_ATOMICS64 = 1 << 14
};

typedef struct MrDeviceInfo {
  size_t structSize;
  /* The back end's name, such as "cpu" or "vulkan", and the device's number
   * within that back end. */
  const char *backend;
  uint32_t index;
  /* The product name. */
  const char *name;
  /* The target to compile for, such as "host", "vulkan" or "sm_90". */
  const char *target;
  uint64_t features;
  MrSize3 maxGroupSize;
  MrSize3 maxGroupCount;
  int64_t maxGroupItems;
  int64_t maxLocalBytes;
  int64_t maxBufferBytes;
  /* The exact width of a sub-group, or 0 if the device guarantees none. */
  int64_t subgroupWidth;
  /* The device ends a work-item's loops early once they have run this many
   * iterations in total. 0 means that it never does. */
  int64_t maxLoopIterations;
} MrDeviceInfo;

typedef struct MrDeviceList MrDeviceList;

/* Lists the devices of one back end, or returns an error that says why there
 * are none. If `backend` is null, lists the devices of all back ends that work
 * on this machine. */
MrError *mrDeviceListCreate(const char *backend, MrDeviceList **list);
size_t mrDeviceListGetCount(const MrDeviceList *list);
MrError *mrDeviceListGetInfo(const MrDeviceList *list, size_t index,
                             MrDeviceInfo *info);
void mrDeviceListDestroy(MrDeviceList *list);

typedef void (*MrTask)(void *closure, int64_t first, int64_t end);

typedef struct MrDeviceOptions {
  size_t structSize;
  /* The maximum number of threads that a CPU launch uses. The default is one
   * for each core. */
  uint32_t threads;
  /* Replaces the CPU device's own threads. It calls `task` on ranges that
   * partition [0, count), and waits for them. Several threads may call it at
   * once. */
  void (*parallelFor)(void *pool, int64_t count, MrTask task, void *closure);
  /* If this is set, it is called once when `parallelFor` is no longer needed:
   * when the last handle that uses the device is destroyed, or when the device
   * fails to open. */
  void (*releasePool)(void *pool);
  void *pool;
  /* The maximum amount of freed memory that is kept for reuse. A negative value
   * keeps none. */
  int64_t maxPooledBytes;
  const MrSetting *settings;
  size_t settingCount;
} MrDeviceOptions;

typedef struct MrMemoryStatistics {
  size_t structSize;
  /* Held by buffers, by pending work or as a queue's workspace. */
  int64_t usedBytes;
  int64_t pooledBytes;
  /* How often the back end has been asked for memory. */
  int64_t allocations;
} MrMemoryStatistics;

typedef struct MrDevice MrDevice;

/* Opens a device by a name such as "cpu", "vulkan" or "cuda:1". `options` may
 * be null. */
MrError *mrDeviceOpen(const char *name, const MrDeviceOptions *options,
                      MrDevice **device);
MrError *mrDeviceGetInfo(const MrDevice *device, MrDeviceInfo *info);
MrError *mrDeviceGetMemoryStatistics(const MrDevice *device,
                                     MrMemoryStatistics *statistics);
/* The device stays open for as long as any of its queues, buffers, kernels or
 * events exists. */
void mrDeviceDestroy(MrDevice *device);

typedef struct MrBuffer MrBuffer;

/* Allocates a buffer whose contents are unspecified. */
MrError *mrBufferAllocate(const MrDevice *device, const MrLayout *layout,
                          MrBuffer **buffer);
/* Makes a buffer out of device memory that the caller owns and keeps alive.
 * `address` is the address of the first element. */
MrError *mrBufferWrap(const MrDevice *device, uint64_t address,
                      const MrLayout *layout, MrBuffer **buffer);
/* Like mrBufferWrap, but `tensor` points to a DLTensor from dlpack.h. */
MrError *mrBufferWrapDLPack(const MrDevice *device, const void *tensor,
                            MrBuffer **buffer);
/* Creates a view of the memory of `buffer` with `layout`. The view starts
 * `offset` elements of that layout's type after the buffer's first element. */
MrError *mrBufferCreateView(const MrBuffer *buffer, int64_t offset,
                            const MrLayout *layout, MrBuffer **view);
MrError *mrBufferGetLayout(const MrBuffer *buffer, MrLayout *layout);
/* These copy all elements, in row-major order, after the work that they depend
 * on. `size` is the total size of the elements in bytes. */
MrError *mrBufferRead(const MrBuffer *buffer, void *destination, size_t size);
MrError *mrBufferWrite(const MrBuffer *buffer, const void *source, size_t size);
/* Pending work and other views keep the memory that they use alive. */
void mrBufferDestroy(MrBuffer *buffer);

#ifdef __cplusplus
}
#endif

#endif /* MULTIRAMP_C_DEVICE_H */
