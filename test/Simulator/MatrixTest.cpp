// `cp.async`, `ldmatrix` and `mma.sync`, used rightly and wrongly.

#include "test/Simulator/Fixture.h"

using namespace multiramp::sim;
using testing::HasSubstr;

namespace {

const std::string kCommit = " call void @llvm.nvvm.cp.async.commit.group() ";

std::string waitFor(unsigned pending) {
  return " call void @llvm.nvvm.cp.async.wait.group(i32 " +
         std::to_string(pending) + ") ";
}

/// Each thread copies its own id to local memory, and after `between` reads the
/// word of the thread whose id differs by `flip`.
std::string copyIds(const std::string &between, unsigned flip,
                    unsigned sourceBytes = 4) {
  return llvm::formatv(R"(
    %from = getelementptr i32, ptr addrspace(1) %out, i32 %x
    %to = getelementptr i32, ptr addrspace(3) @local, i32 %x
    store i32 %x, ptr addrspace(1) %from
    call void @llvm.nvvm.cp.async.ca.shared.global.4.s(
        ptr addrspace(3) %to, ptr addrspace(1) %from, i32 {0})
    {1}
    %other = xor i32 %x, {2}
    %theirs = getelementptr i32, ptr addrspace(3) @local, i32 %other
    %value = load i32, ptr addrspace(3) %theirs
    %index = add i32 %x, 0)",
                       sourceBytes, between, flip);
}

TEST_F(Simulator, ACopyArrivesAtItsWait) {
  EXPECT_EQ(run(copyIds(kCommit + waitFor(0) + kBarrier, 63), 2, 64), "");
  EXPECT_EQ(word(3), 60U);
  EXPECT_EQ(run(copyIds(kCommit + kCommit + waitFor(1), 0), 1, 64), "");
  EXPECT_EQ(word(3), 3U);
  EXPECT_EQ(run(copyIds(kCommit + waitFor(0), 0, /*sourceBytes=*/0), 1, 64),
            "");
  EXPECT_EQ(word(3), 0U);
}

TEST_F(Simulator, CatchesAMissingWait) {
  EXPECT_THAT(run(copyIds(kCommit + kBarrier, 63), 1, 64),
              HasSubstr("a wait is missing"));
}

TEST_F(Simulator, CatchesAWaitThatLeavesTheCopyPending) {
  EXPECT_THAT(run(copyIds(kCommit + waitFor(1) + kBarrier, 63), 1, 64),
              HasSubstr("a wait is missing"));
}

TEST_F(Simulator, CatchesAMissingCommit) {
  EXPECT_THAT(run(copyIds(waitFor(0), 0), 1, 64),
              HasSubstr("a wait is missing"));
}

TEST_F(Simulator, CatchesABarrierBeforeTheWait) {
  EXPECT_THAT(run(copyIds(kCommit + kBarrier + waitFor(0), 63), 1, 64),
              HasSubstr("is missing"));
}

/// One warp multiplies a 16x32 matrix of bytes by a 32x8 one. A is row-major in
/// words 0 to 127, and B column-major in 128 to 191. D goes to 256, row-major.
/// `order` says in which order the product takes A's four 8x16 quarters.
std::string product(std::array<int, 4> order) {
  return llvm::formatv(R"(
    %from = getelementptr <8 x i32>, ptr addrspace(1) %out, i32 %x
    %to = getelementptr <8 x i32>, ptr addrspace(3) @local, i32 %x
    %words = load <8 x i32>, ptr addrspace(1) %from, align 16
    store <8 x i32> %words, ptr addrspace(3) %to, align 16
    {4}
    %rowOfA = and i32 %x, 15
    %halfOfA = lshr i32 %x, 4
    %atA = getelementptr [2 x <4 x i32>], ptr addrspace(3) @local, i32 %rowOfA, i32 %halfOfA
    %a = call {{i32, i32, i32, i32} @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x4.b16.p3(ptr addrspace(3) %atA)
    %columnOfB = and i32 %x, 7
    %rowOfB = add i32 %columnOfB, 16
    %halfOfB = lshr i32 %x, 3
    %atB = getelementptr [2 x <4 x i32>], ptr addrspace(3) @local, i32 %rowOfB, i32 %halfOfB
    %b = call {{i32, i32} @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x2.b16.p3(ptr addrspace(3) %atB)
    %a0 = extractvalue {{i32, i32, i32, i32} %a, {0}
    %a1 = extractvalue {{i32, i32, i32, i32} %a, {1}
    %a2 = extractvalue {{i32, i32, i32, i32} %a, {2}
    %a3 = extractvalue {{i32, i32, i32, i32} %a, {3}
    %b0 = extractvalue {{i32, i32} %b, 0
    %b1 = extractvalue {{i32, i32} %b, 1
    %d = call {{i32, i32, i32, i32} @llvm.nvvm.mma.m16n8k32.row.col.s8.u8(
        i32 %a0, i32 %a1, i32 %a2, i32 %a3, i32 %b0, i32 %b1, i32 7, i32 7, i32 7, i32 7)
    %d0 = extractvalue {{i32, i32, i32, i32} %d, 0
    %d1 = extractvalue {{i32, i32, i32, i32} %d, 1
    %d2 = extractvalue {{i32, i32, i32, i32} %d, 2
    %value = extractvalue {{i32, i32, i32, i32} %d, 3
    %pair = add i32 %x, 128
    %at0 = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %pair
    %at1 = getelementptr i32, ptr addrspace(1) %at0, i32 1
    %at2 = getelementptr i32, ptr addrspace(1) %at0, i32 64
    store i32 %d0, ptr addrspace(1) %at0
    store i32 %d1, ptr addrspace(1) %at1
    store i32 %d2, ptr addrspace(1) %at2
    %twice = shl i32 %pair, 1
    %index = add i32 %twice, 65)",
                       order[0], order[1], order[2], order[3], kBarrier);
}

class MatrixProduct : public Simulator {
protected:
  unsigned countWrongSums(std::array<int, 4> order) {
    std::array<uint8_t, 1024> bytes = {};
    for (unsigned k = 0; k < bytes.size(); ++k)
      bytes[k] = (k * k * 37) + (k / 3);
    EXPECT_EQ(cuMemcpyHtoDAsync_v2(buffer, addressOf(bytes.data()),
                                   bytes.size(), stream),
              Success);
    EXPECT_EQ(count("matrix_ops", product(order), 1, 32), 1);
    unsigned wrong = 0;
    for (unsigned row = 0; row < 16; ++row) {
      for (unsigned column = 0; column < 8; ++column) {
        int32_t sum = 7;
        for (unsigned k = 0; k < 32; ++k)
          sum += static_cast<int8_t>(bytes[(32 * row) + k]) *
                 bytes[512 + (32 * column) + k];
        wrong += word(256 + (8 * row) + column) != static_cast<uint32_t>(sum);
      }
    }
    return wrong;
  }
};

TEST_F(MatrixProduct, IsRightWithTheRightFragments) {
  EXPECT_EQ(countWrongSums({0, 1, 2, 3}), 0U);
}

TEST_F(MatrixProduct, IsWrongWithAWrongFragment) {
  EXPECT_GT(countWrongSums({0, 2, 1, 3}), 100U);
}

TEST_F(MatrixProduct, NeedsAWholeWarp) {
  EXPECT_THAT(run(product({0, 1, 2, 3}), 1, 31), HasSubstr("every lane"));
}

std::string loadOneMatrix(unsigned rowBytes) {
  return llvm::formatv(R"(
    %low = shl i32 %x, 1
    %odd = or i32 %low, 1
    %high = shl i32 %odd, 16
    %both = or i32 %low, %high
    %mine = getelementptr i32, ptr addrspace(3) @local, i32 %x
    store i32 %both, ptr addrspace(3) %mine
    {0}
    %start = mul i32 %x, {1}
    %row = getelementptr i8, ptr addrspace(3) @local, i32 %start
    %value = call i32 @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x1.trans.b16.p3(ptr addrspace(3) %row)
    %index = add i32 %x, 0)",
                       kBarrier, rowBytes);
}

TEST_F(Simulator, LoadsAMatrixTransposed) {
  // Element (y, x) holds 8y + x. Lane 9 gets rows 2 and 3 of column 2.
  EXPECT_EQ(run(loadOneMatrix(16), 1, 32), "");
  EXPECT_EQ(word(9), 18U | (26U << 16));
  EXPECT_EQ(count("bank_passes", loadOneMatrix(128), 1, 32), 1 + 8);
  EXPECT_EQ(count("bank_passes", loadOneMatrix(144), 1, 32), 1 + 1);
}

TEST_F(Simulator, CatchesAMisalignedRowOfAMatrix) {
  EXPECT_THAT(run(loadOneMatrix(24), 1, 32), HasSubstr("misaligned"));
}

} // namespace
