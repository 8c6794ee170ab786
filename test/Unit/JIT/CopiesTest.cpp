// Equal nests are compiled once, and still report their own places.

#include "multiramp/JIT.h"
#include "test/Unit/Results.h"
#include "test/Unit/Template.h"

#include <gmock/gmock.h>

namespace multiramp::test {
namespace {

constexpr int nests = 3;
constexpr int linesInNest = 9;
constexpr int firstNestLine = 5;

/// Each nest gathers from `table` by keys of its own.
Source makeProgram() {
  std::string text = R"(!ints = memref<?xi32>
    func.func @f(%keys0: !ints, %keys1: !ints, %keys2: !ints, %table: !ints, %out: !ints {llvm.noalias}, %n: index) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index)";
  for (int k = 0; k < nests; ++k)
    text += fill(R"(
      scf.parallel (%i) = (%c0) to (%n) step (%c1) {
        %bits = memref.load %keys$K[%i] : !ints
        %key = arith.index_cast %bits : i32 to index
        %value = memref.load %table[%key] : !ints
        %old = memref.load %out[%i] : !ints
        %sum = arith.addi %old, %value : i32
        memref.store %sum, %out[%i] : !ints
        scf.reduce
      } {mr.vectorize = 4})",
                 {{"$K", std::to_string(k)}});
  return {text + "\nreturn }", "nests.mlir"};
}

class Copies : public testing::TestWithParam<std::string> {
protected:
  JIT jit{{.cache = false}};
  Device device = must(Device::open(GetParam()));
};

INSTANTIATE_TEST_SUITE_P(, Copies, testing::Values("cpu", "vulkan"),
                         [](const auto &info) { return info.param; });

TEST_P(Copies, ShareTheirCodeAndKeepTheirRemarks) {
  Source source = makeProgram();
  std::string code = must(jit.emit(source, device.getInfo().target,
                                   OutputForm::MLIR, {.asWritten = true}));
  EXPECT_THAT(code, testing::HasSubstr("@f_launch("));
  EXPECT_THAT(code, testing::Not(testing::HasSubstr("@f_launch_")));

  Kernel kernel = must(jit.compile(source, device, {.asWritten = true}));
  std::vector<Remark> remarks[nests];
  for (Remark remark : kernel.getArtifact().remarks) {
    uint32_t line = remark.location.line - firstNestLine;
    remark.location.line = line % linesInNest;
    ASSERT_LT(line / linesInNest, std::size(remarks));
    remarks[line / linesInNest].push_back(remark);
  }
  EXPECT_THAT(remarks[0], testing::Contains(testing::Field(
                              &Remark::kind, RemarkKind::Access)));
  EXPECT_EQ(remarks[1], remarks[0]);
  EXPECT_EQ(remarks[2], remarks[0]);
}

TEST_P(Copies, AFailedCheckNamesItsOwnNest) {
  Kernel kernel = must(jit.compile(makeProgram(), device, {.checked = true}));
  Queue queue = must(device.createQueue());
  constexpr int n = 100;
  for (int bad = 0; bad <= nests; ++bad) {
    std::vector<Ints> keys(nests + 1, Ints(n, 1));
    keys[bad][57] = 2;
    Ints out(n);
    Result<void> outcome =
        queue.call(kernel, {keys[0], keys[1], keys[2], Ints{5, 6}, out, n});
    ASSERT_EQ(static_cast<bool>(outcome), bad == nests);
    if (outcome)
      EXPECT_EQ(out, Ints(n, 6 * nests));
    else
      EXPECT_EQ(static_cast<int>(outcome.error().location.line),
                firstNestLine + bad * linesInNest + 3);
  }
}

} // namespace
} // namespace multiramp::test
