#include "test/Unit/CAPI/Fixture.h"

#include <filesystem>

#include <unistd.h>

namespace multiramp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct TemporaryPath {
  ~TemporaryPath() { std::filesystem::remove_all(path); }
  std::string path = testing::TempDir() + "capi-" + std::to_string(getpid());
};

constexpr std::string_view kGather = R"(
func.func @gather(%at: memref<?xi32>, %x: memref<?xi32>) -> index {
  %c0 = arith.constant 0 : index
  %size = memref.dim %at, %c0 : memref<?xi32>
  affine.for %i = 0 to %size {
    %narrow = affine.load %at[%i] : memref<?xi32>
    %k = arith.index_cast %narrow : i32 to index
    %value = memref.load %x[%k] : memref<?xi32>
    affine.store %value, %at[%i] : memref<?xi32>
  }
  return %size : index
})";

std::vector<MrRemarkKind> kindsOfRemarks(const MrArtifact *artifact) {
  MrArtifactInfo info = {.structSize = sizeof info};
  must(mrArtifactGetInfo(artifact, &info));
  std::vector<MrRemarkKind> kinds;
  for (size_t n = 0; n < info.remarkCount; ++n) {
    MrRemark remark = {.structSize = sizeof remark};
    must(mrArtifactGetRemark(artifact, n, &remark));
    EXPECT_STREQ(remark.location.file, "text.mlir");
    kinds.push_back(remark.kind);
  }
  return kinds;
}

TEST(CAPIJit, AnErrorHasItsLocation) {
  Session session;
  Kernel kernel;
  MrError *error = mrJitCompile(session.jit, makeSource("\n  nonsense"),
                                session.device, nullptr, kernel.reset());
  MrLocation location = mrErrorGetLocation(error);
  EXPECT_STREQ(location.file, "text.mlir");
  EXPECT_EQ(location.line, 2U);
  EXPECT_EQ(location.column, 3U);
  EXPECT_ERROR(error, "nonsense");
}

TEST(CAPIJit, DescribesAnArtifact) {
  Kernel kernel = Session().compile(makeSource(kAdd));
  const MrArtifact *artifact = mrKernelGetArtifact(kernel);
  MrArtifactInfo info = {.structSize = sizeof info};
  must(mrArtifactGetInfo(artifact, &info));
  EXPECT_STREQ(info.backend, "cpu");
  EXPECT_EQ(info.kind, MR_ENTRY_FUNCTION);
  EXPECT_EQ(info.parameterCount, 2U);
  EXPECT_EQ(info.resultCount, 1U);

  MrParameter x = {.structSize = sizeof x};
  must(mrArtifactGetParameter(artifact, 1, &x));
  EXPECT_STREQ(x.name, "x");
  EXPECT_TRUE(x.isArray && x.noalias);
  EXPECT_EQ(x.access, MR_READ_WRITE);
  EXPECT_EQ(x.layout.type, MR_I32);
  ASSERT_EQ(x.layout.rank, 1U);
  EXPECT_EQ(x.layout.sizes[0], MR_DYNAMIC);
  EXPECT_EQ(x.layout.strides, nullptr);
  EXPECT_ERROR(mrArtifactGetParameter(artifact, 2, &x), "no parameter 2");

  MrType result = MR_I1;
  must(mrArtifactGetResultType(artifact, 0, &result));
  EXPECT_EQ(result, MR_INDEX);
  EXPECT_THAT(kindsOfRemarks(artifact),
              testing::Contains(MR_REMARK_VECTORIZED));
}

TEST(CAPIJit, AnArtifactTravelsAsBytesAndAsAFile) {
  Session session;
  Artifact compiled, copy, loaded;
  Bytes bytes;
  TemporaryPath file;
  must(mrJitCompileArtifact(session.jit, makeSource(kAdd), "host", nullptr,
                            compiled.reset()));
  must(mrArtifactSerialize(compiled, bytes.reset()));
  EXPECT_ERROR(mrArtifactDeserialize(mrBytesGetData(bytes),
                                     mrBytesGetSize(bytes) - 1, copy.reset()),
               "checksum");
  must(mrArtifactDeserialize(mrBytesGetData(bytes), mrBytesGetSize(bytes),
                             copy.reset()));
  must(mrArtifactSave(copy, file.path.c_str()));
  must(mrArtifactLoad(file.path.c_str(), loaded.reset()));

  Kernel kernel;
  must(mrJitLoad(session.jit, loaded, session.device, nullptr, 0,
                 kernel.reset()));
  Ints x({1, 2});
  must(session.call(kernel, {mrArgumentFromInt(5), x}));
  EXPECT_THAT(x.values, ElementsAre(6, 7));
  EXPECT_EQ(session.result, 2);
}

TEST(CAPIJit, EmitsText) {
  Session session;
  Bytes text;
  must(mrJitEmit(session.jit, makeSource(kAdd), "host", MR_OUTPUT_HEADER,
                 nullptr, text.reset()));
  EXPECT_THAT(mrBytesGetData(text), HasSubstr("mr_call_add"));
  EXPECT_ERROR(mrJitEmit(session.jit, makeSource(kAdd), "host", 6, nullptr,
                         text.reset()),
               "6 is not an output form");
}

TEST(CAPIJit, FixesConstants) {
  Session session;
  for (const char *name : {"n", static_cast<const char *>(nullptr)}) {
    MrConstant n = {name, 0, mrArgumentFromInt(-3)};
    MrCompileOptions options = {
        .structSize = sizeof options, .constants = &n, .constantCount = 1};
    Ints x({1, 2});
    must(session.call(session.compile(makeSource(kAdd), &options), {x}));
    EXPECT_THAT(x.values, ElementsAre(-2, -1));

    n.value = x;
    Kernel none;
    EXPECT_ERROR(mrJitCompile(session.jit, makeSource(kAdd), session.device,
                              &options, none.reset()),
                 "must be an integer or a float");
  }
}

TEST(CAPIJit, PassesOnItsOptions) {
  Session session;
  MrCompileOptions options = {.structSize = sizeof options, .entry = "other"};
  Kernel kernel;
  auto compile = [&](std::string_view text) {
    return mrJitCompile(session.jit, makeSource(text), session.device, &options,
                        kernel.reset());
  };
  EXPECT_ERROR(compile(kAdd), "other");

  std::string plain(kAdd);
  plain.erase(plain.find("{mr.vectorize"), sizeof "{mr.vectorize = 4}" - 1);
  options = {.structSize = sizeof options, .requestLanes = true};
  must(compile(plain));
  EXPECT_THAT(kindsOfRemarks(mrKernelGetArtifact(kernel)),
              testing::Contains(MR_REMARK_VECTORIZED));

  options = {.structSize = sizeof options, .strict = true};
  EXPECT_ERROR(compile(R"(
func.func @shift(%x: memref<64xi32>) {
  affine.for %i = 1 to 64 {
    %0 = affine.load %x[%i - 1] : memref<64xi32>
    %1 = arith.muli %0, %0 : i32
    affine.store %1, %x[%i] : memref<64xi32>
  } {mr.vectorize = 4}
  return
})"),
               "left scalar");
}

TEST(CAPIJit, FlushesDenormalsOnRequest) {
  Session session;
  Source source = makeSource(R"(
func.func @vanishes(%x: f32) -> index {
  %zero = arith.constant 0.0 : f32
  %square = arith.mulf %x, %x : f32
  %is_zero = arith.cmpf oeq, %square, %zero : f32
  %answer = arith.index_castui %is_zero : i1 to index
  return %answer : index
})");
  for (bool flushes : {false, true}) {
    MrCompileOptions options = {.structSize = sizeof options,
                                .flushDenormals = flushes};
    must(session.call(session.compile(source, &options),
                      {mrArgumentFromFloat(1e-20)}));
    EXPECT_EQ(session.result, flushes);
  }
}

TEST(CAPIJit, RefusesOptionsThatMakeNoSense) {
  Session session;
  Kernel kernel;
  auto compile = [&](MrCompileOptions options) {
    options.structSize = sizeof options;
    return mrJitCompile(session.jit, makeSource(kAdd), session.device, &options,
                        kernel.reset());
  };
  must(compile(
      {.asWritten = true, .unchecked = true, .floatMode = MR_FLOAT_FAST}));
  EXPECT_ERROR(compile({.checked = true, .unchecked = true}),
               "both checked and unchecked");
  EXPECT_ERROR(compile({.floatMode = 4}), "float mode");
}

TEST(CAPIJit, CheckedModeReportsTheLine) {
  Session session;
  MrCompileOptions options = {.structSize = sizeof options, .checked = true};
  Kernel kernel = session.compile(makeSource(kGather), &options);
  Ints at({1, 2}), x({10, 20});
  MrError *error = session.call(kernel, {at, x});
  EXPECT_EQ(mrErrorGetLocation(error).line, 8U);
  EXPECT_NE(messageOf(error), "");
}

TEST(CAPIJit, CachesInTheFolderThatItIsGiven) {
  TemporaryPath folder;
  auto compileTwice = [&](MrJitOptions options) {
    options.structSize = sizeof options;
    options.cacheFolder = folder.path.c_str();
    Jit jit;
    Artifact artifact;
    must(mrJitCreate(&options, jit.reset()));
    for (int round = 0; round < 2; ++round)
      must(mrJitCompileArtifact(jit, makeSource(kAdd), "host", nullptr,
                                artifact.reset()));
    MrCacheStatistics counts = {.structSize = sizeof counts};
    must(mrJitGetCacheStatistics(jit, &counts));
    return std::vector{counts.memoryHits, counts.diskHits, counts.misses};
  };
  EXPECT_THAT(compileTwice({}), ElementsAre(1, 0, 1));
  EXPECT_THAT(compileTwice({.maxMemoryCacheBytes = -1}), ElementsAre(0, 2, 0));
  EXPECT_THAT(compileTwice({.maxDiskCacheBytes = -1}), ElementsAre(1, 0, 1));
  EXPECT_THAT(compileTwice({.noCache = true}), ElementsAre(0, 0, 0));
}

TEST(CAPIJit, WrapsOutsideCodeWithParametersOfANewerRelease) {
  const int64_t sizes[] = {MR_DYNAMIC, 3};
  struct Newer {
    MrParameter known;
    int64_t added;
  } parameters[] = {
      {{sizeof(Newer), "n", false, false, MR_ACCESS_NONE, {MR_I32}}},
      {{sizeof(Newer), "out", true, false, MR_WRITE, {MR_F32, 2, sizes}}}};
  MrSize3 group = {8, 1, 1};
  Artifact artifact;
  must(mrArtifactCreateExternal("cuda", "ptx", 3, "main", &parameters[0].known,
                                2, &group, artifact.reset()));
  MrArtifactInfo info = {.structSize = sizeof info};
  must(mrArtifactGetInfo(artifact, &info));
  EXPECT_EQ(info.kind, MR_ENTRY_EXTERNAL);
  EXPECT_EQ(info.codeSize, 3U);
  MrParameter out = {.structSize = sizeof out};
  must(mrArtifactGetParameter(artifact, 1, &out));
  EXPECT_STREQ(out.name, "out");
  EXPECT_EQ(out.access, MR_WRITE);
  EXPECT_EQ(out.layout.sizes[1], 3);
}

} // namespace
} // namespace multiramp::test
