// The counts, on kernels for which they can be worked out on paper.

#include "test/Simulator/Fixture.h"

using namespace multiramp::sim;

namespace {

std::string storeAt(const std::string &row, const std::string &column) {
  return "%start = mul i32 " + row + ", 32  %index = add i32 %start, " +
         column + " %value = add i32 0, 0";
}

TEST_F(Simulator, CountsTheSectorsThatSwappedAxesCost) {
  EXPECT_EQ(count("sectors", storeAt("%block", "%x"), 32, 32), 128);
  EXPECT_EQ(count("sectors", storeAt("%x", "%block"), 32, 32), 1024);
  EXPECT_EQ(count("least_sectors", storeAt("%x", "%block"), 32, 32), 128);
}

/// Each thread stores 16 bytes past the first 32 words, which `kOwnId` stores.
std::string ownQuad(const std::string &stores) {
  return "%n = add i32 %x, 8 "
         "%quad = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %n " +
         stores + " " + kOwnId;
}

TEST_F(Simulator, CountsAMisalignedVectorAsItsPieces) {
  auto store = [](const std::string &alignment) {
    return ownQuad("store <4 x i32> splat (i32 1), ptr addrspace(1) %quad, "
                   "align " +
                   alignment);
  };
  EXPECT_EQ(count("sectors", store("16"), 1, 32), 4 + 16);
  EXPECT_EQ(count("sectors", store("8"), 1, 32), 4 + (2 * 16));
  EXPECT_EQ(count("sectors", store("4"), 1, 32), 4 + (4 * 16));
  EXPECT_EQ(count("global_accesses", store("4"), 1, 32), 1 + 4);
}

TEST_F(Simulator, CountsMergedNeighboursAsOneAccess) {
  EXPECT_EQ(count("global_accesses", ownQuad(R"(
    %next = getelementptr i8, ptr addrspace(1) %quad, i64 4
    store i32 1, ptr addrspace(1) %quad, align 8
    store i32 2, ptr addrspace(1) %next, align 4)"),
                  1, 32),
            1 + 1);
}

std::string storeLocally(const std::string &type, unsigned strideInBytes) {
  return "%bytes = mul i32 %x, " + std::to_string(strideInBytes) +
         " %mine = getelementptr i8, ptr addrspace(3) @local, i32 %bytes"
         " store " +
         type + " zeroinitializer, ptr addrspace(3) %mine " + kOwnId;
}

TEST_F(Simulator, CountsBankConflicts) {
  EXPECT_EQ(count("bank_passes", storeLocally("i32", 4), 1, 32), 1);
  EXPECT_EQ(count("bank_passes", storeLocally("i32", 0), 1, 32), 1);
  EXPECT_EQ(count("bank_passes", storeLocally("i8", 1), 1, 32), 1);
  EXPECT_EQ(count("bank_passes", storeLocally("i32", 8), 1, 32), 2);
  EXPECT_EQ(count("bank_passes", storeLocally("i32", 128), 1, 32), 32);
  EXPECT_EQ(count("bank_passes", storeLocally("i32", 132), 1, 32), 1);
  EXPECT_EQ(count("bank_passes", storeLocally("<4 x i32>", 16), 1, 32), 4);
  EXPECT_EQ(count("bank_passes", storeLocally("<4 x i32>", 64), 1, 32), 16);
  EXPECT_EQ(count("bank_passes", storeLocally("<4 x i32>", 80), 1, 32), 4);
  EXPECT_EQ(count("least_bank_passes", storeLocally("<4 x i32>", 64), 1, 32),
            4);
}

TEST_F(Simulator, CountsEachKindOfInstruction) {
  const std::string body = kBarrier + R"(
    %a = atomicrmw add ptr addrspace(1) %out, i32 1 monotonic
    %b = atomicrmw add ptr addrspace(3) @local, i32 1 monotonic
    %c = atomicrmw add ptr addrspace(3) @local, i32 1 monotonic
    %d = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %x, i32 0, i32 31)
    )" + kOwnId;
  EXPECT_EQ(count("groups", body, 3, 64), 3);
  EXPECT_EQ(count("items", body, 3, 64), 192);
  EXPECT_EQ(count("barriers", body, 3, 64), 3);
  EXPECT_EQ(count("shuffles", body, 3, 64), 6);
  EXPECT_EQ(count("global_atomics", body, 3, 64), 192);
  EXPECT_EQ(count("local_atomics", body, 3, 64), 384);
}

} // namespace
