/* Compiled code: artifacts, which can be saved, and kernels, which are
 * artifacts that are loaded on a device. */

#ifndef MULTIRAMP_C_ARTIFACT_H
#define MULTIRAMP_C_ARTIFACT_H

#include "multiramp-c/Core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An artifact is immutable, so any thread may use it. */
typedef struct MrArtifact MrArtifact;

typedef int32_t MrEntryKind;
enum {
  /* A function, for mrQueueCall. */
  MR_ENTRY_FUNCTION = 0,
  /* A hand-scheduled kernel, for mrQueueLaunch. */
  MR_ENTRY_GRID = 1,
  /* A hand-scheduled kernel from another compiler. */
  MR_ENTRY_EXTERNAL = 2
};

typedef struct MrArtifactInfo {
  size_t structSize;
  /* Examples of the next three are "cpu", "x86-64-v3" and "+avx2,+fma". */
  const char *backend;
  const char *target;
  const char *targetFeatures;
  const char *entry;
  MrEntryKind kind;
  /* An object file, a SPIR-V module, PTX or a code object. */
  const void *code;
  size_t codeSize;
  size_t parameterCount;
  size_t resultCount;
  size_t remarkCount;
} MrArtifactInfo;

/* What a kernel may do to an array. */
typedef int32_t MrAccess;
enum { MR_ACCESS_NONE = 0, MR_READ = 1, MR_WRITE = 2, MR_READ_WRITE = 3 };

typedef struct MrParameter {
  size_t structSize;
  /* The name in error messages. It may be null or empty. */
  const char *name;
  bool isArray;
  /* Promises that no byte which the kernel writes is shared between this array
   * and another argument. */
  bool noalias;
  MrAccess access;
  /* Sizes and strides may be MR_DYNAMIC. A scalar uses only the type. */
  MrLayout layout;
} MrParameter;

typedef int32_t MrRemarkKind;
enum {
  /* Every dimension of a request was vectorized. */
  MR_REMARK_VECTORIZED = 0,
  /* A dimension of a request stays scalar. */
  MR_REMARK_SERIALIZED = 1,
  /* How a load, a store or an accumulation was compiled. */
  MR_REMARK_ACCESS = 2,
  /* Where a part of the function runs. */
  MR_REMARK_LAUNCH = 3,
  /* More detail on the preceding remark. */
  MR_REMARK_NOTE = 4,
  /* The schedule that was chosen for a loop nest. */
  MR_REMARK_SCHEDULE = 5
};

typedef struct MrRemark {
  size_t structSize;
  MrRemarkKind kind;
  MrLocation location;
  const char *message;
} MrRemark;

MrError *mrArtifactGetInfo(const MrArtifact *artifact, MrArtifactInfo *info);
MrError *mrArtifactGetParameter(const MrArtifact *artifact, size_t index,
                                MrParameter *parameter);
MrError *mrArtifactGetResultType(const MrArtifact *artifact, size_t index,
                                 MrType *type);
/* Describes a result as it would a parameter, by `isArray` and `layout`. */
MrError *mrArtifactGetResult(const MrArtifact *artifact, size_t index,
                             MrParameter *result);
MrError *mrArtifactGetRemark(const MrArtifact *artifact, size_t index,
                             MrRemark *remark);

MrError *mrArtifactSerialize(const MrArtifact *artifact, MrBytes **bytes);
/* Checks the format's version and the checksum. The machine code is trusted. */
MrError *mrArtifactDeserialize(const void *data, size_t size,
                               MrArtifact **artifact);
/* Replaces the file at `path` atomically. On failure the file is unchanged. */
MrError *mrArtifactSave(const MrArtifact *artifact, const char *path);
MrError *mrArtifactLoad(const char *path, MrArtifact **artifact);

/* Wraps code from another compiler. `groupSize` is the one group size that the
 * code requires, or null if it requires none. */
MrError *mrArtifactCreateExternal(const char *backend, const void *code,
                                  size_t codeSize, const char *entry,
                                  const MrParameter *parameters,
                                  size_t parameterCount,
                                  const MrSize3 *groupSize,
                                  MrArtifact **artifact);
void mrArtifactDestroy(MrArtifact *artifact);

/* An artifact that is loaded on one device; see JIT.h. Any thread may use it.
 */
typedef struct MrKernel MrKernel;

/* The kernel owns the returned artifact. */
const MrArtifact *mrKernelGetArtifact(const MrKernel *kernel);
/* The maximum number of work-items in one group of a hand-scheduled kernel. */
MrError *mrKernelGetMaxGroupItems(const MrKernel *kernel, int64_t *items);
/* Returns a good group size for a launch of `items`, with at most `bound`
 * work-items in a group. A `bound` of 0 means no limit. */
MrError *mrKernelGetRecommendedGroupSize(const MrKernel *kernel, MrSize3 items,
                                         int64_t bound, MrSize3 *groupSize);
/* The code is freed once pending work has run. */
void mrKernelDestroy(MrKernel *kernel);

#ifdef __cplusplus
}
#endif

#endif /* MULTIRAMP_C_ARTIFACT_H */
