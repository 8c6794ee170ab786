// The part of CUDA's driver API and of HIP that the stand-in library exports.
// Handles are plain pointers and enumerations are ints, which is the same ABI.
// Each function returns a Code.

#ifndef MULTIRAMP_TEST_SIMULATOR_API_H
#define MULTIRAMP_TEST_SIMULATOR_API_H

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming): the vendors chose the names.
extern "C" {

int cuInit(unsigned flags);
int cuGetErrorName(int code, const char **name);
int cuDeviceGetCount(int *count);
int cuDeviceGet(int *device, int ordinal);
int cuDeviceGetName(char *name, int length, int device);
int cuDeviceGetAttribute(int *value, int attribute, int device);
int cuDeviceTotalMem_v2(size_t *bytes, int device);
int cuDevicePrimaryCtxRetain(void **context, int device);
int cuDevicePrimaryCtxRelease_v2(int device);
int cuCtxPushCurrent_v2(void *context);
int cuCtxPopCurrent_v2(void **context);
int cuCtxGetCurrent(void **context);
int cuMemAlloc_v2(uint64_t *address, size_t size);
int cuMemFree_v2(uint64_t address);
int cuMemHostAlloc(uint64_t *address, size_t size, unsigned flags);
int cuMemFreeHost(uint64_t address);
int cuMemcpyHtoDAsync_v2(uint64_t to, uint64_t from, size_t size, void *stream);
int cuMemcpyDtoHAsync_v2(uint64_t to, uint64_t from, size_t size, void *stream);
int cuMemcpyDtoDAsync_v2(uint64_t to, uint64_t from, size_t size, void *stream);
int cuModuleLoadDataEx(void **module, const void *image, unsigned count,
                       const int *options, void **values);
int cuModuleUnload(void *module);
int cuModuleGetFunction(void **function, void *module, const char *name);
int cuFuncGetAttribute(int *value, int attribute, void *function);
int cuOccupancyMaxPotentialBlockSize(int *blocks, int *threads, void *function,
                                     void *callback, size_t sharedBytes,
                                     int limit);
int cuLaunchKernel(void *function, unsigned gridX, unsigned gridY,
                   unsigned gridZ, unsigned blockX, unsigned blockY,
                   unsigned blockZ, unsigned sharedBytes, void *stream,
                   void **parameters, void **extra);
int cuStreamCreate(void **stream, unsigned flags);
int cuStreamDestroy_v2(void *stream);
int cuStreamSynchronize(void *stream);
int cuStreamWaitEvent(void *stream, void *event, unsigned flags);
int cuEventCreate(void **event, unsigned flags);
int cuEventDestroy_v2(void *event);
int cuEventRecord(void *event, void *stream);
int cuEventQuery(void *event);
int cuEventSynchronize(void *event);
int cuEventElapsedTime(float *milliseconds, void *start, void *end);

int hipInit(unsigned flags);
const char *hipGetErrorName(int code);
int hipGetLastError();
int hipPeekAtLastError();
int hipGetDeviceCount(int *count);
int hipGetDevicePropertiesR0600(void *properties, int device);
int hipGetDevice(int *device);
int hipSetDevice(int device);
int hipMalloc(uint64_t *address, size_t size);
int hipFree(uint64_t address);
int hipHostMalloc(uint64_t *address, size_t size, unsigned flags);
int hipHostFree(uint64_t address);
int hipMemcpyHtoDAsync(uint64_t to, uint64_t from, size_t size, void *stream);
int hipMemcpyDtoHAsync(uint64_t to, uint64_t from, size_t size, void *stream);
int hipMemcpyDtoDAsync(uint64_t to, uint64_t from, size_t size, void *stream);
int hipModuleLoadDataEx(void **module, const void *image, unsigned count,
                        const int *options, void **values);
int hipModuleUnload(void *module);
int hipModuleGetFunction(void **function, void *module, const char *name);
int hipFuncGetAttribute(int *value, int attribute, void *function);
int hipModuleOccupancyMaxPotentialBlockSize(int *blocks, int *threads,
                                            void *function, size_t sharedBytes,
                                            int limit);
int hipModuleLaunchKernel(void *function, unsigned gridX, unsigned gridY,
                          unsigned gridZ, unsigned blockX, unsigned blockY,
                          unsigned blockZ, unsigned sharedBytes, void *stream,
                          void **parameters, void **extra);
int hipStreamCreateWithFlags(void **stream, unsigned flags);
int hipStreamDestroy(void *stream);
int hipStreamSynchronize(void *stream);
int hipStreamWaitEvent(void *stream, void *event, unsigned flags);
int hipEventCreateWithFlags(void **event, unsigned flags);
int hipEventDestroy(void *event);
int hipEventRecord(void *event, void *stream);
int hipEventQuery(void *event);
int hipEventSynchronize(void *event);
int hipEventElapsedTime(float *milliseconds, void *start, void *end);

} // extern "C"
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop

#endif // MULTIRAMP_TEST_SIMULATOR_API_H
