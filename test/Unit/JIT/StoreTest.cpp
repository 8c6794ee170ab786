// The parts of the cache, without the compiler.

#include "codegen/JIT/Cache/BuildId.h"
#include "codegen/JIT/Cache/DiskStore.h"
#include "codegen/JIT/Cache/MemoryStore.h"
#include "lib/Support/Files.h"
#include "test/Unit/JIT/Fixture.h"

#include <fmt/core.h>

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace multiramp;
using namespace multiramp::test;
namespace fs = std::filesystem;

namespace {

using DiskStoreTest = InFolder;

constexpr uint64_t block = 4096;

std::string keyOf(int number) { return fmt::format("{:064x}", number); }

TEST(MemoryStoreTest, DropsWhatWasUnusedForLongest) {
  MemoryStore store(35000);
  const std::string bytes(10000, 'x');
  for (const char *key : {"a", "b", "c"})
    store.write(key, bytes);
  EXPECT_EQ(store.read("a"), bytes);
  store.write("d", bytes);
  store.write("too large", std::string(35001, 'x'));
  for (const char *key : {"a", "c", "d"})
    EXPECT_TRUE(store.read(key)) << key;
  EXPECT_FALSE(store.read("b"));
  EXPECT_FALSE(store.read("too large"));
}

TEST_F(DiskStoreTest, StaysWithinItsBound) {
  for (int number = 0; number < 200; ++number) {
    DiskStore(folder, 20 * block)
        .write(keyOf(number), std::string(number * 97 % 15000, 'x'));
    if (number % 37 == 0)
      fs::remove(folder / ".multiramp-usage");
    uint64_t total = 0;
    for (const fs::path &entry : listEntries())
      total += fs::file_size(entry);
    ASSERT_LE(total, 20 * block);
  }
  EXPECT_GT(listEntries().size(), 3U);
}

TEST_F(DiskStoreTest, DropsWhatWasUnusedForLongestAndNothingForeign) {
  DiskStore store(folder, 8 * block);
  for (int number = 0; number < 8; ++number)
    store.write(keyOf(number), "x");
  fs::path leftover = folder / (keyOf(99) + ".mrcache.12-34");
  for (const fs::path &file : {leftover, folder / "notes.mrcache"})
    ASSERT_EQ(errorOf(writeFile(file, "x")), "");
  auto now = fs::file_time_type::clock::now();
  for (const auto &file : fs::directory_iterator(folder))
    fs::last_write_time(file, now - std::chrono::hours(9));
  for (int number = 0; number < 8; ++number)
    fs::last_write_time(folder / (keyOf(number) + ".mrcache"),
                        now - std::chrono::hours(8 - number));

  EXPECT_EQ(store.read(keyOf(0)), "x");
  store.write(keyOf(8), "x");
  store.write(keyOf(9), std::string(8 * block, 'x'));
  for (int number = 0; number < 10; ++number)
    EXPECT_EQ(store.read(keyOf(number)).has_value(),
              number != 1 && number != 2 && number != 9)
        << number;
  EXPECT_FALSE(fs::exists(leftover));
  EXPECT_TRUE(fs::exists(folder / "notes.mrcache"));
}

TEST_F(DiskStoreTest, ProcessesNeverSeeHalfAnEntry) {
  auto work = [&](int first) {
    DiskStore store(folder, 100 * block);
    int hits = 0;
    for (int round = first; round < first + 400; ++round) {
      int number = round * round % 23;
      std::string bytes(50000 + number, static_cast<char>('a' + number));
      store.write(keyOf(number), bytes);
      std::optional<std::string> found = store.read(keyOf(number));
      if (found && *found != bytes)
        return false;
      hits += found.has_value();
    }
    return hits > 0;
  };
  std::vector<pid_t> children;
  for (int child = 0; child < 4; ++child)
    if (children.emplace_back(fork()) == 0)
      _exit(work(child) ? 0 : 1);
  for (pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_LE(listEntries().size(), 100U / 13);
}

TEST(BuildIdTest, TellsBuildsApartWithOrWithoutAnId) {
  auto identify = [](const char *style, int version) {
    std::string path =
        fmt::format("{}/liblandmark-{}-{}.so", LANDMARKS, style, version);
    void *library = dlopen(path.c_str(), RTLD_NOW);
    std::string id = identifyBinaryAt(dlsym(library, "landmark"));
    dlclose(library);
    return id;
  };
  for (const char *style : {"sha1", "none"}) {
    EXPECT_EQ(identify(style, 1), identify(style, 1));
    EXPECT_NE(identify(style, 1), identify(style, 2));
  }
  EXPECT_EQ(identify("sha1", 1).size(), 20U);
}

TEST(BuildIdTest, CoversThisProgramAndLLVM) {
  void *inLLVM = dlsym(RTLD_DEFAULT, "LLVMContextCreate");
  ASSERT_NE(inLLVM, nullptr);
  EXPECT_NE(identifyBinaryAt(inLLVM), identifyBinaryAt(&block));
  EXPECT_THAT(identifyCompiler(), testing::HasSubstr(identifyBinaryAt(&block)));
  EXPECT_THAT(identifyCompiler(), testing::HasSubstr(identifyBinaryAt(inLLVM)));
}

} // namespace
