#include "lib/Support/Files.h"
#include "test/Unit/JIT/Fixture.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace multiramp;
using namespace multiramp::test;
using testing::HasSubstr;
namespace fs = std::filesystem;

namespace {

constexpr CacheStatistics miss = {.misses = 1};
constexpr CacheStatistics diskHit = {.diskHits = 1};

class CacheTest : public InFolder {
protected:
  /// What a JIT that has compiled nothing yet finds, as in a new process.
  CacheStatistics compileAfresh(int value = 1) {
    JIT jit({.cacheFolder = folder});
    EXPECT_EQ(call(device, jit.compile(addConstant(value), device), {10}),
              10 + value);
    return jit.getCacheStatistics();
  }

  Device device = *Device::open("cpu");
};

/// Sets a variable, or with null unsets it, for the length of a scope.
class Variable {
public:
  Variable(const char *name, const char *value) : name(name) {
    if (const char *found = getenv(name))
      old = found;
    set(value);
  }
  ~Variable() { set(old ? old->c_str() : nullptr); }

private:
  void set(const char *value) {
    value ? setenv(name, value, /*overwrite=*/1) : unsetenv(name);
  }

  const char *name;
  std::optional<std::string> old;
};

const Source recurrence = {R"(func.func @f(%x: memref<64xf32>, %s: f32) -> f32 {
  %total = affine.for %i = 0 to 64 iter_args(%sum = %s) -> f32 {
    %0 = affine.load %x[%i] : memref<64xf32>
    %1 = arith.subf %0, %sum : f32
    affine.yield %1 : f32
  } {mr.vectorize = 8}
  return %total : f32
})"};

TEST_F(CacheTest, HitsGiveTheSameArtifactWithItsRemarks) {
  for (const char *target : {"host", "vulkan", "sm_90", "gfx942"}) {
    JIT first({.cacheFolder = folder}), second({.cacheFolder = folder});
    Result<Artifact> built = first.compile(recurrence, target);
    ASSERT_EQ(errorOf(built), "");
    EXPECT_FALSE(built->remarks.empty());
    EXPECT_TRUE(*first.compile(recurrence, target) == *built);
    EXPECT_EQ(first.getCacheStatistics(), (CacheStatistics{1, 0, 1}));
    EXPECT_TRUE(*second.compile(recurrence, target) == *built);
    EXPECT_TRUE(*second.compile(recurrence, target) == *built);
    EXPECT_EQ(second.getCacheStatistics(), (CacheStatistics{1, 1, 0}));
  }
}

TEST_F(CacheTest, StrictJudgesAHitToo) {
  JIT jit({.cacheFolder = folder});
  ASSERT_EQ(errorOf(jit.compile(recurrence, "host")), "");
  EXPECT_THAT(errorOf(jit.compile(recurrence, "host", {.strict = true})),
              HasSubstr("stays scalar"));
}

TEST_F(CacheTest, AllThatDecidesTheArtifactIsInTheKey) {
  JIT jit({.cacheFolder = folder});
  Source source = {R"(func.func @f(%a: f32, %b: f32) { return }
                      func.func @g(%a: f32, %b: f32) { return })"};
  const CompileOptions variants[] = {
      {.entry = "f"},
      {.entry = "g"},
      {.entry = "f", .checked = true},
      {.entry = "f", .requestLanes = true},
      {.entry = "f", .flushDenormals = true},
      {.entry = "f", .asWritten = true},
      {.entry = "f", .noMatrixUnits = true},
      {.entry = "f", .unchecked = true},
      {.entry = "f", .floatMode = FloatMode::Fast},
      {.entry = "f", .constants = {{0, 0.0}}},
      {.entry = "f", .constants = {{0, -0.0}}},
      {.entry = "f", .constants = {{1, 0.0}}},
      {.entry = "f", .constants = {{"a", INT64_MIN}}},
      {.entry = "f", .constants = {{"a", uint64_t{1} << 63}}},
      {.entry = "f", .constants = {{"a", INT64_MIN}, {"b", -1}}}};
  for (const CompileOptions &options : variants)
    EXPECT_EQ(errorOf(jit.compile(source, "host", options)), "");
  for (const char *target : {"x86-64-v2", "x86-64-v3"})
    EXPECT_EQ(errorOf(jit.compile(source, target, variants[0])), "");
  for (const Source &other :
       {Source{source.bytes, "other"}, Source{source.bytes + " "}})
    EXPECT_EQ(errorOf(jit.compile(other, "host", variants[0])), "");
  EXPECT_EQ(jit.getCacheStatistics(),
            (CacheStatistics{.misses = std::size(variants) + 4}));
}

TEST_F(CacheTest, ErrorOfASourceComesBeforeAHit) {
  JIT jit({.cacheFolder = folder});
  Source source = addConstant(1);
  ASSERT_EQ(errorOf(jit.compile(source, device)), "");
  source.error = Error{"a loop is open", {"mine", 3, 4}};
  EXPECT_EQ(jit.compile(source, device).error().location,
            source.error->location);
  EXPECT_EQ(errorOf(jit.emit(source, "host", OutputForm::MLIR)),
            "a loop is open");
}

TEST_F(CacheTest, EachLevelCanBeOff) {
  auto compileTwice = [&](JITOptions options) {
    options.cacheFolder = folder;
    JIT jit(options);
    for (int round = 0; round < 2; ++round)
      EXPECT_EQ(errorOf(jit.compile(addConstant(1), "host")), "");
    return jit.getCacheStatistics();
  };
  EXPECT_EQ(compileTwice({.cache = false}), CacheStatistics());
  EXPECT_EQ(compileTwice({.maxDiskCacheBytes = 0}), (CacheStatistics{1, 0, 1}));
  EXPECT_FALSE(fs::exists(folder));
  EXPECT_EQ(compileTwice({.maxMemoryCacheBytes = 0}),
            (CacheStatistics{0, 1, 1}));
}

TEST_F(CacheTest, DamagedEntryIsReplaced) {
  compileAfresh();
  fs::path entry = listEntries().at(0);
  const std::string good = *readFile(entry);
  std::vector<std::string> damaged = {"", good.substr(0, good.size() / 2),
                                      good + "x"};
  for (size_t at : {size_t{0}, size_t{66}, good.size() / 2, good.size() - 1})
    damaged.emplace_back(good)[at] ^= 1;
  for (const std::string &bytes : damaged) {
    ASSERT_EQ(errorOf(writeFile(entry, bytes)), "");
    EXPECT_EQ(compileAfresh(), miss);
    EXPECT_EQ(compileAfresh(), diskHit);
  }
}

TEST_F(CacheTest, EntryUnderAnotherNameIsNotUsed) {
  compileAfresh(1);
  fs::path first = listEntries().at(0);
  fs::remove(first);
  compileAfresh(2);
  fs::rename(listEntries().at(0), first);
  EXPECT_EQ(compileAfresh(1), miss);
}

TEST_F(CacheTest, OnlyARegularFileIsAnEntry) {
  compileAfresh();
  fs::path entry = listEntries().at(0);
  fs::rename(entry, root / "moved");
  fs::create_symlink(root / "moved", entry);
  EXPECT_EQ(compileAfresh(), miss);
  fs::remove(entry);
  ASSERT_EQ(mkfifo(entry.c_str(), 0600), 0);
  EXPECT_EQ(compileAfresh(), miss);
  fs::remove(entry);
  fs::create_directory(entry);
  EXPECT_EQ(compileAfresh(), miss);
}

TEST_F(CacheTest, FolderThatCannotBeMadeCostsARecompile) {
  ASSERT_EQ(errorOf(writeFile(root / "file", "")), "");
  folder = root / "file" / "cache";
  EXPECT_EQ(compileAfresh(), miss);
  EXPECT_EQ(compileAfresh(), miss);
}

TEST_F(CacheTest, WriteThatDoesNotFitLeavesNothing) {
  rlimit old;
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &old), 0);
  rlimit small = {100, old.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  CacheStatistics found = compileAfresh();
  setrlimit(RLIMIT_FSIZE, &old);
  EXPECT_EQ(found, miss);
  EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(CacheTest, ReadOnlyFolderStillGivesWhatItHas) {
  compileAfresh(1);
  fs::permissions(folder, fs::perms::owner_write, fs::perm_options::remove);
  EXPECT_EQ(compileAfresh(1), diskHit);
  EXPECT_EQ(compileAfresh(2), miss);
  fs::permissions(folder, fs::perms::owner_all);
}

TEST_F(CacheTest, IsPrivateWhateverTheMask) {
  mode_t mask = umask(0);
  folder = root / "parent" / "cache";
  compileAfresh();
  umask(mask);
  for (const auto &file : fs::recursive_directory_iterator(root))
    EXPECT_EQ(file.status().permissions() & ~fs::perms::owner_all,
              fs::perms::none)
        << file;
}

TEST_F(CacheTest, WhatOthersCanWriteIsNotLoaded) {
  compileAfresh();
  for (fs::perms bit : {fs::perms::group_write, fs::perms::others_write}) {
    fs::permissions(listEntries().at(0), bit, fs::perm_options::add);
    EXPECT_EQ(compileAfresh(), miss);
    fs::permissions(folder, bit, fs::perm_options::add);
    EXPECT_EQ(compileAfresh(), miss);
    EXPECT_EQ(compileAfresh(2), miss);
    EXPECT_EQ(listEntries().size(), 1U);
    fs::permissions(folder, bit, fs::perm_options::remove);
    EXPECT_EQ(compileAfresh(), diskHit);
  }
}

TEST_F(CacheTest, WhatOthersOwnIsNotLoaded) {
  compileAfresh();
  uid_t other = geteuid() + 1;
  if (chown(listEntries().at(0).c_str(), other, getegid()) != 0)
    GTEST_SKIP() << "this user cannot give a file away";
  EXPECT_EQ(compileAfresh(), miss);
  EXPECT_EQ(compileAfresh(), diskHit);
  ASSERT_EQ(chown(folder.c_str(), other, getegid()), 0);
  EXPECT_EQ(compileAfresh(), miss);
}

TEST_F(CacheTest, EnvironmentChoosesTheFolder) {
  auto expectEntryIn = [&](const fs::path &expected) {
    folder = expected;
    EXPECT_TRUE(listEntries().empty());
    EXPECT_EQ(errorOf(JIT().compile(addConstant(1), "host")), "");
    EXPECT_EQ(listEntries().size(), 1U) << expected;
  };
  Variable home("HOME", (root / "home").c_str());
  Variable unset("MULTIRAMP_CACHE_DIR", nullptr);
  Variable relative("XDG_CACHE_HOME", "relative");
  expectEntryIn(root / "home/.cache/multiramp");
  Variable base("XDG_CACHE_HOME", (root / "base").c_str());
  expectEntryIn(root / "base/multiramp");
  Variable own("MULTIRAMP_CACHE_DIR", (root / "my own").c_str());
  expectEntryIn(root / "my own");
}

TEST_F(CacheTest, HitWritesTheDumpsThatAreMissing) {
  compileAfresh();
  Variable dumps("MULTIRAMP_DUMP_DIR", (root / "dumps").c_str());
  EXPECT_EQ(compileAfresh(), diskHit);
  EXPECT_EQ(std::distance(fs::directory_iterator(root / "dumps"), {}), 3);
}

} // namespace
