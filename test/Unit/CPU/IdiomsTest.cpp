// Compactions, tables and scans have other code for each element size and each
// instruction set. Searches must stay off pages that the scalar loop leaves.

#include "test/Unit/CPU/Fixture.h"

#include <numeric>
#include <sys/mman.h>
#include <unistd.h>

using namespace multiramp;
using namespace multiramp::test;

namespace {

constexpr const char *packText = R"(
func.func @f(%x: memref<?x$T> {llvm.noalias}, %table: memref<$ENTRIESx$T> {llvm.noalias},
             %kept: memref<?x$T> {llvm.noalias}, %sums: memref<?x$T> {llvm.noalias}) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : $T
  %last = arith.constant $LAST : $T
  %n = memref.dim %x, %c0 : memref<?x$T>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%count = %c0, %sum = %zero) -> (index, $T) {
    %element = memref.load %x[%i] : memref<?x$T>
    %low = arith.andi %element, %last : $T
    %entry = arith.index_castui %low : $T to index
    %found = memref.load %table[%entry] : memref<$ENTRIESx$T>
    %total = arith.addi %sum, %found : $T
    memref.store %total, %sums[%i] : memref<?x$T>
    %passes = arith.cmpi sgt, %element, %zero : $T
    %next = scf.if %passes -> index {
      memref.store %element, %kept[%count] : memref<?x$T>
      %more = arith.addi %count, %c1 : index
      scf.yield %more : index
    } else {
      scf.yield %count : index
    }
    scf.yield %next, %total : index, $T
  } {mr.vectorize = $LANES}
  return %r#0 : index
})";

TEST(Idioms, PackLookUpAndScanEachElementSize) {
  struct Form {
    int bits, entries, lanes;
  };
  for (const std::string &target :
       findRunnableTargets({"x86-64-v2", "x86-64-v3", "x86-64-v4"}))
    for (Form form : {Form{8, 16, 13},
                      {8, 64, 32},
                      {8, 256, 64},
                      {16, 32, 32},
                      {32, 8, 4},
                      {32, 32, 16},
                      {64, 8, 8}}) {
      std::string entries = std::to_string(form.entries);
      std::string text =
          fill(packText, {{"$T", "i" + std::to_string(form.bits)},
                          {"$ENTRIES", entries},
                          {"$LAST", std::to_string(form.entries - 1)},
                          {"$LANES", std::to_string(form.lanes)}});
      EXPECT_EQ(findDifference(
                    text,
                    {"rand:999", "rand:" + entries, "rand:999", "zeros:999"},
                    target),
                "")
          << target << ", " << form.bits << " bits, " << entries << " entries";
    }
}

// Of 0 to 99, 99 elements are kept.
TEST_F(OnCPU, CompactionFailsOnlyIfItsOutputIsTooShort) {
  std::string text = fill(
      packText,
      {{"$T", "i32"}, {"$ENTRIES", "8"}, {"$LAST", "7"}, {"$LANES", "16"}});
  EXPECT_EQ(
      findDifference(text, {"iota:100", "rand:8", "zeros:99", "zeros:100"}),
      "");
  Kernel kernel = compile(text);
  std::vector<int32_t> x(100), table(8), sums(100);
  std::iota(x.begin(), x.end(), 0);
  for (size_t size : {98, 40, 0}) {
    std::vector<int32_t> kept(size);
    int64_t count = 0;
    EXPECT_THAT(errorOf(queue.call(kernel, {x, table, kept, sums}, {&count})),
                testing::HasSubstr("is out of bounds"));
  }
}

constexpr const char *searchText = R"(
func.func @f(%x: memref<?xi8>, %first: index, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i8
  %at = scf.for %k = %c0 to %n step %c1 iter_args(%found = %n) -> index {
    %searches = arith.cmpi eq, %found, %n : index
    %next = scf.if %searches -> index {
      %i = arith.$STEP %first, %k : index
      %element = memref.load %x[%i] : memref<?xi8>
      %matches = arith.cmpi ne, %element, %zero : i8
      %chosen = arith.select %matches, %k, %found : index
      scf.yield %chosen : index
    } else {
      scf.yield %found : index
    }
    scf.yield %next : index
  } {mr.vectorize = 64}
  return %at : index
})";

// The array covers three pages, and only the middle one can be read.
TEST_F(OnCPU, SearchReadsNoFurtherPage) {
  int64_t page = sysconf(_SC_PAGESIZE);
  void *mapping =
      mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(mapping, MAP_FAILED);
  std::span<int8_t> bytes(static_cast<int8_t *>(mapping), 3 * page);
  ASSERT_EQ(mprotect(&bytes[page], page, PROT_READ | PROT_WRITE), 0);
  bytes[page] = bytes[2 * page - 1] = 1;
  for (bool isForward : {true, false}) {
    Kernel kernel =
        compile(fill(searchText, {{"$STEP", isForward ? "addi" : "subi"}}));
    for (int64_t distance = 0; distance < 200; ++distance) {
      int64_t first = isForward ? 2 * page - 1 - distance : page + distance,
              found = -1;
      ASSERT_EQ(errorOf(queue.call(kernel, {bytes, first, page}, {&found})),
                "");
      EXPECT_EQ(found, distance);
    }
  }
  munmap(mapping, 3 * page);
}

} // namespace
