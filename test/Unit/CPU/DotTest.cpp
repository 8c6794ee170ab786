#include "test/Unit/CPU/Fixture.h"

using namespace multiramp;
using namespace multiramp::test;

namespace {

constexpr const char *dotText = R"(
func.func @dot(%a: memref<?x$WIDEx$TYPE>, %b: memref<?x$WIDEx$TYPE>,
               %c: memref<?x$LANESxi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?x$WIDEx$TYPE>
  %wide = mr.ramp %c0 [1] : vector<$WIDExindex>
  %lanes = mr.ramp %c0 [1] : vector<$LANESxindex>
  scf.for %i = %c0 to %n step %c1 {
    %x = mr.load %a[%i, %wide]
        : memref<?x$WIDEx$TYPE>[index, vector<$WIDExindex>], vector<$WIDEx$TYPE>
    %y = mr.load %b[%i, %wide]
        : memref<?x$WIDEx$TYPE>[index, vector<$WIDExindex>], vector<$WIDEx$TYPE>
    %z = mr.load %c[%i, %lanes]
        : memref<?x$LANESxi32>[index, vector<$LANESxindex>], vector<$LANESxi32>
    %d = mr.dot $LHS %x, $RHS %y, %z [0]
        : vector<$WIDEx$TYPE> into vector<$LANESxi32>
    mr.store %d, %c[%i, %lanes]
        : memref<?x$LANESxi32>[index, vector<$LANESxindex>], vector<$LANESxi32>
  }
  return
})";

/// The first rows pair the extreme values, where an instruction that saturates
/// would go wrong.
void addExtremes(std::vector<tools::Input> &inputs) {
  uint64_t top = uint64_t{1} << (8 * byteSize(inputs[0].array.type) - 1);
  const uint64_t extremes[] = {top, top - 1, ~uint64_t{0}};
  size_t width = inputs[0].array.sizes[1];
  for (size_t element = 0; element < 9 * width; ++element) {
    inputs[0].array.setBits(element, extremes[element / width / 3]);
    inputs[1].array.setBits(element, extremes[element / width % 3]);
  }
}

void checkForm(const std::string &target, int group, int lanes,
               const std::string &lhs, const std::string &rhs) {
  std::string wide = std::to_string(group * lanes);
  std::string text = fill(dotText, {{"$TYPE", group == 4 ? "i8" : "i16"},
                                    {"$WIDE", wide},
                                    {"$LANES", std::to_string(lanes)},
                                    {"$LHS", lhs},
                                    {"$RHS", rhs}});
  EXPECT_EQ(findDifference(text,
                           {"rand:40x" + wide, "rand:40x" + wide,
                            "rand:40x" + std::to_string(lanes)},
                           target, addExtremes),
            "")
      << target << ": " << lanes << " x " << group << ", '" << lhs << "', '"
      << rhs << "'";
}

TEST(Dot, EveryFormIsExact) {
  for (const std::string &target : findRunnableTargets({"x86-64-v2"}))
    for (int group : {4, 2})
      for (int lanes : {3, 8, 22})
        for (const char *lhs : {"", "unsigned"})
          for (const char *rhs : {"", "unsigned"})
            checkForm(target, group, lanes, lhs, rhs);
}

} // namespace
