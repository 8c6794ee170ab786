#include "multiramp/JIT.h"
#include "tools/bindings/c/Arguments.h"
#include "tools/bindings/c/Handles.h"

using namespace multiramp;
using namespace multiramp::capi;

MULTIRAMP_HANDLE(MrJit, multiramp::JIT);

static_assert(MR_OUTPUT_HEADER == static_cast<int>(OutputForm::Header));

static Result<CompileOptions> readOptions(const MrCompileOptions *options) {
  MULTIRAMP_LET(given, readStruct(options));
  MULTIRAMP_LET(constants,
                readArray(given.constants, given.constantCount, "constants"));
  MULTIRAMP_LET(settings, readSettings(given.settings, given.settingCount));
  MULTIRAMP_LET(floatMode,
                readEnum(given.floatMode, FloatMode::Fast, "a float mode"));
  CompileOptions read;
  read.entry = given.entry ? given.entry : "";
  read.strict = given.strict;
  read.checked = given.checked;
  read.requestLanes = given.requestLanes;
  read.flushDenormals = given.flushDenormals;
  read.asWritten = given.asWritten;
  read.unchecked = given.unchecked;
  read.floatMode = floatMode;
  read.profile = given.profile;
  read.noMatrixUnits = given.noMatrixUnits;
  read.backend = std::move(settings);
  for (const MrConstant &constant : constants) {
    MULTIRAMP_LET(value, readNumber(constant.value));
    read.constants.push_back(constant.name
                                 ? FixedArgument{constant.name, value}
                                 : FixedArgument{constant.position, value});
  }
  return read;
}

MrError *mrSourceCreate(const void *data, size_t size, const char *name,
                        MrSource **source) {
  return create(source, [&]() -> Made<MrSource> {
    MULTIRAMP_LET(bytes, readBytes(data, size, "data"));
    Source made = {std::string(bytes)};
    if (name)
      made.name = name;
    return made;
  });
}

void mrSourceDestroy(MrSource *source) { destroy(source); }

MrError *mrJitCreate(const MrJitOptions *options, MrJit **jit) {
  return create(jit, [&]() -> Made<MrJit> {
    MULTIRAMP_LET(given, readStruct(options));
    JITOptions chosen = {.cache = !given.noCache,
                         .registerWithGdb = given.registerWithGdb,
                         .registerWithPerf = given.registerWithPerf};
    if (given.cacheFolder)
      chosen.cacheFolder = given.cacheFolder;
    readLimit(given.maxMemoryCacheBytes, chosen.maxMemoryCacheBytes);
    readLimit(given.maxDiskCacheBytes, chosen.maxDiskCacheBytes);
    return JIT(chosen);
  });
}

MrError *mrJitCompile(const MrJit *jit, const MrSource *source,
                      const MrDevice *device, const MrCompileOptions *options,
                      MrKernel **kernel) {
  return create(kernel, [&]() -> Made<MrKernel> {
    MULTIRAMP_REQUIRE(jit, source, device);
    MULTIRAMP_LET(chosen, readOptions(options));
    return unwrap(jit).compile(unwrap(source), unwrap(device), chosen);
  });
}

MrError *mrJitCompileArtifact(const MrJit *jit, const MrSource *source,
                              const char *target,
                              const MrCompileOptions *options,
                              MrArtifact **artifact) {
  return create(artifact, [&]() -> Made<MrArtifact> {
    MULTIRAMP_REQUIRE(jit, source, target);
    MULTIRAMP_LET(chosen, readOptions(options));
    return unwrap(jit).compile(unwrap(source), target, chosen);
  });
}

MrError *mrJitEmit(const MrJit *jit, const MrSource *source, const char *target,
                   MrOutputForm form, const MrCompileOptions *options,
                   MrBytes **output) {
  return create(output, [&]() -> Made<MrBytes> {
    MULTIRAMP_REQUIRE(jit, source, target);
    MULTIRAMP_LET(wanted, readEnum(form, OutputForm::Header, "an output form"));
    MULTIRAMP_LET(chosen, readOptions(options));
    return unwrap(jit).emit(unwrap(source), target, wanted, chosen);
  });
}

MrError *mrJitLoad(const MrJit *jit, const MrArtifact *artifact,
                   const MrDevice *device, const MrSetting *settings,
                   size_t settingCount, MrKernel **kernel) {
  return create(kernel, [&]() -> Made<MrKernel> {
    MULTIRAMP_REQUIRE(jit, artifact, device);
    MULTIRAMP_LET(chosen, readSettings(settings, settingCount));
    return unwrap(jit).load(unwrap(artifact), unwrap(device), chosen);
  });
}

MrError *mrJitGetCacheStatistics(const MrJit *jit,
                                 MrCacheStatistics *statistics) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(jit, statistics);
    auto counts = unwrap(jit).getCacheStatistics();
    return writeStruct(statistics, {.memoryHits = counts.memoryHits,
                                    .diskHits = counts.diskHits,
                                    .misses = counts.misses});
  });
}

void mrJitDestroy(MrJit *jit) { destroy(jit); }
