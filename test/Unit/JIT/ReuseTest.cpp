// A JIT keeps contexts and code generators from one compilation to the next.

#include "lib/Support/Files.h"
#include "test/Unit/JIT/Fixture.h"

using namespace multiramp;
using namespace multiramp::test;

TEST(ReuseTest, CodeDoesNotDependOnWhatCameBefore) {
  JIT used({.cache = false});
  for (const char *name : {"softmax", "saxpy", "rgb_to_gray", "histogram",
                           "launches/scratch_rows", "matmul_u8_i8", "saxpy"}) {
    Source source = {
        *readFile(KERNELS_FOLDER "/" + std::string(name) + ".mlir")};
    for (const char *target : {"x86-64-v3", "znver4", "neoverse-n1"}) {
      EXPECT_FALSE(used.compile({"func.func @broken"}, target));
      Result<Artifact> first = JIT({.cache = false}).compile(source, target);
      ASSERT_EQ(errorOf(first), "");
      EXPECT_TRUE(*used.compile(source, target) == *first)
          << name << " for " << target;
    }
  }
}
