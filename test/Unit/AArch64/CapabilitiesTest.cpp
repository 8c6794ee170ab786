// Runs the detection of instruction sets on processors that qemu emulates.

#include "codegen/CPU/Features.h"
#include "lib/Machine/ArmCapabilities.h"
#include "test/Unit/AArch64/Emulator.h"
#include "test/Unit/Results.h"

#include "llvm/TargetParser/AArch64TargetParser.h"

#include <gmock/gmock.h>

using namespace multiramp;
using namespace multiramp::test;
using testing::IsEmpty;
using testing::IsSupersetOf;

namespace {

/// What `host` has on the processor that qemu calls `cpu`.
Target detect(const std::string &cpu) {
  const std::string probe = OUTPUT_FOLDER "/probe-" + cpu;
  EXPECT_EQ(buildForAArch64(probe, {"-xc++", "-fno-exceptions",
                                    SOURCE_FOLDER
                                    "/test/Unit/AArch64/capabilities.inc"}),
            0);
  EmulatedRun run = emulate(probe, cpu);
  EXPECT_EQ(run.status, 0);
  return {.features = run.output};
}

/// The instruction sets for whose lack `host` refuses an artifact for `target`.
std::vector<std::string> findMissing(const Target &host, const char *target) {
  std::string required = cpu::getRequiredFeatures(must(lookupTarget(target)));
  auto missing = cpu::findMissingFeatures(required, host);
  return {missing.begin(), missing.end()};
}

TEST(ArmCapabilities, HaveLLVMsNames) {
  for (const ArmCapability &capability : armCapabilities)
    EXPECT_TRUE(llvm::AArch64::targetFeatureToExtension(std::string("+") +
                                                        capability.feature))
        << capability.feature;
}

TEST(ArmCapabilities, OfTheFirstCores) {
  Target host = detect("cortex-a53");
  EXPECT_THAT(findMissing(host, "cortex-a53"), IsEmpty());
  EXPECT_THAT(findMissing(host, "neoverse-n1"),
              IsSupersetOf({"dotprod", "fullfp16", "lse", "rdm"}));
}

TEST(ArmCapabilities, OfACoreWithDotProducts) {
  Target host = detect("neoverse-n1");
  EXPECT_TRUE(host.hasFeature("dotprod"));
  EXPECT_TRUE(host.hasFeature("fullfp16"));
  EXPECT_THAT(findMissing(host, "neoverse-n1"), IsEmpty());
  EXPECT_THAT(findMissing(host, "neoverse-v2"),
              IsSupersetOf({"bf16", "fp16fml", "i8mm", "sve", "sve2"}));
}

TEST(ArmCapabilities, OfACoreWithSVEAndNoDotProducts) {
  Target host = detect("a64fx");
  EXPECT_TRUE(host.hasFeature("sve"));
  EXPECT_THAT(findMissing(host, "neoverse-n1"), IsSupersetOf({"dotprod"}));
}

TEST(ArmCapabilities, OfARecentCore) {
  Target host = detect("max");
  for (const char *feature : {"dotprod", "i8mm", "fullfp16", "bf16", "sve2"})
    EXPECT_TRUE(host.hasFeature(feature)) << feature;
  EXPECT_THAT(findMissing(host, "neoverse-v2"), IsEmpty());
}

} // namespace
