/* The compiler. Any thread may use these handles. */

#ifndef MULTIRAMP_C_JIT_H
#define MULTIRAMP_C_JIT_H

#include "multiramp-c/Ops.h"
#include "multiramp-c/Queue.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A program to compile. */
typedef struct MrSource MrSource;

/* Creates a source from MLIR text or bytecode. Errors and remarks use `name`,
 * which may be null, as the file name. */
MrError *mrSourceCreate(const void *data, size_t size, const char *name,
                        MrSource **source);
void mrSourceDestroy(MrSource *source);

/* A scalar parameter that is fixed to a value, and is therefore removed from
 * the kernel's signature. */
typedef struct MrConstant {
  /* The parameter's name without the `%`. If the name is null, `position`
   * identifies the parameter, counting from 0. */
  const char *name;
  int32_t position;
  /* Made by mrArgumentFromInt, mrArgumentFromUnsigned or
   * mrArgumentFromFloat. */
  MrArgument value;
} MrConstant;

typedef struct MrCompileOptions {
  size_t structSize;
  /* The default is the only public function, or failing that, the only
   * kernel. */
  const char *entry;
  /* Makes it an error for a request to stay scalar. */
  bool strict;
  /* For debugging: runs in scalar order on one thread, reports the
   * first failure, and finds the races that only data decide. */
  bool checked;
  /* Chooses lanes for the nests that have no request, even with `asWritten`. */
  bool requestLanes;
  const MrConstant *constants;
  size_t constantCount;
  /* Settings for the back end that loads the kernel. */
  const MrSetting *settings;
  size_t settingCount;
  /* Lets the kernel treat denormal operands and results as zero. */
  bool flushDenormals;
  /* Never read: callers whose struct ends above have padding here. */
  uint8_t padding[7];
  /* Loops are not fused, blocked, packed or given threads, and only requests
   * get lanes. */
  bool asWritten;
  /* Keeps only the checks at the start of a call, and trusts parallel loops. It
   * excludes `checked`. */
  bool unchecked;
  /* Adds the freedoms of this mode to every float operation. */
  MrFloatMode floatMode;
  /* Makes a function time each of its loop nests, for mrQueueTakeProfile. */
  bool profile;
  /* Keeps products off a GPU's matrix units, whose rounding the vendors leave
   * unspecified. */
  bool noMatrixUnits;
} MrCompileOptions;

typedef int32_t MrOutputForm;
enum {
  /* The IR after MultiRamp's passes. */
  MR_OUTPUT_MLIR = 0,
  MR_OUTPUT_LLVM = 1,
  /* Assembly, PTX or SPIR-V text. */
  MR_OUTPUT_ASSEMBLY = 2,
  /* An object file, PTX, an AMDGPU code object or a SPIR-V module. */
  MR_OUTPUT_BINARY = 3,
  MR_OUTPUT_ARTIFACT = 4,
  /* A C header that declares the functions in a CPU target's object file. */
  MR_OUTPUT_HEADER = 5
};

typedef struct MrJitOptions {
  size_t structSize;
  bool noCache;
  /* The default is the first available one of $MULTIRAMP_CACHE_DIR,
   * $XDG_CACHE_HOME/multiramp and ~/.cache/multiramp. */
  const char *cacheFolder;
  /* The capacity of each level of the cache. A negative value turns that level
   * off. */
  int64_t maxMemoryCacheBytes;
  int64_t maxDiskCacheBytes;
  /* These make the symbols of CPU code known to gdb and to perf. */
  bool registerWithGdb;
  bool registerWithPerf;
} MrJitOptions;

typedef struct MrCacheStatistics {
  size_t structSize;
  uint64_t memoryHits;
  uint64_t diskHits;
  uint64_t misses;
} MrCacheStatistics;

/* The kernels and artifacts that a JIT creates may outlive it. Each `options`
 * argument below may be null. */
typedef struct MrJit MrJit;

MrError *mrJitCreate(const MrJitOptions *options, MrJit **jit);
/* Compiles for `device` and loads the result there. */
MrError *mrJitCompile(const MrJit *jit, const MrSource *source,
                      const MrDevice *device, const MrCompileOptions *options,
                      MrKernel **kernel);
/* Compiles for a named target, which this machine need not have. Examples are
 * "host", "x86-64-v3", "neoverse-n1", "vulkan", "sm_90" and "gfx942". */
MrError *mrJitCompileArtifact(const MrJit *jit, const MrSource *source,
                              const char *target,
                              const MrCompileOptions *options,
                              MrArtifact **artifact);
/* Compiles for a named target up to the stage `form`, and returns the output of
 * that stage. */
MrError *mrJitEmit(const MrJit *jit, const MrSource *source, const char *target,
                   MrOutputForm form, const MrCompileOptions *options,
                   MrBytes **output);
/* Checks `artifact` against `device`, and loads a copy of it there. */
MrError *mrJitLoad(const MrJit *jit, const MrArtifact *artifact,
                   const MrDevice *device, const MrSetting *settings,
                   size_t settingCount, MrKernel **kernel);
MrError *mrJitGetCacheStatistics(const MrJit *jit,
                                 MrCacheStatistics *statistics);
void mrJitDestroy(MrJit *jit);

#ifdef __cplusplus
}
#endif

#endif /* MULTIRAMP_C_JIT_H */
