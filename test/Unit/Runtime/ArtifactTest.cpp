#include "lib/Runtime/HostProgram/Builder.h"
#include "lib/Runtime/HostProgram/WorkEstimate.h"
#include "lib/Support/Files.h"
#include "test/Unit/Runtime/Support/NativeKernels.h"

#include <zlib.h>

#include <cstring>
#include <filesystem>
#include <random>

namespace multiramp::test {
namespace {

/// Uses every field.
Artifact makeArtifact() {
  host::BytecodeWriter b;
  host::ScalarRegister n = b.size(0, 1), one = b.index(1);
  b.check(n, "{} is empty", {n});
  b.dispatch(0, {n, one, one}, {one, one, one},
             {host::bufferField(b.global(0), Access::Read),
              host::scalarField(b.scalarParameter(1), ElementType::F16),
              host::bufferField(b.result(0), Access::Write)});
  return {.backend = "vulkan",
          .target = "vulkan",
          .targetFeatures = "+some",
          .entry = "größe",
          .signature = {{{"a",
                          ElementType::BF16,
                          true,
                          {3, kDynamic},
                          {kDynamic, -1},
                          Access::Read,
                          true},
                         Parameter::scalar("", ElementType::F16)},
                        {ElementType::I1}},
          .code = std::string("a\0b", 3),
          .kernels = {{"k",
                       Size3{1, 1, 1},
                       24,
                       64,
                       32,
                       {Feature::Float16, Feature::Shuffle64},
                       true,
                       host::WorkEstimate{{{host::WorkNode::Kind::GroupCount}}}
                           .encode()}},
          .hostProgram = b.finish().encode(),
          .remarks = {{RemarkKind::Serialized, {"a.mlir", 3, 4}, "why"}},
          .globals = {SharedBytes::copyOf("table")}};
}

void repairChecksum(std::string &bytes) {
  uint32_t sum =
      crc32_z(0, reinterpret_cast<Bytef *>(&bytes[16]), bytes.size() - 16);
  std::memcpy(&bytes[12], &sum, sizeof sum);
}

TEST(Artifact, RoundTrips) {
  for (const Artifact &artifact : {makeArtifact(), makeAddArtifact()})
    EXPECT_TRUE(must(Artifact::deserialize(artifact.serialize())) == artifact);
}

TEST(Artifact, RefusesEveryTruncationAndEveryFlippedByte) {
  std::string bytes = makeArtifact().serialize();
  for (size_t n = 0; n < bytes.size(); ++n) {
    EXPECT_FALSE(Artifact::deserialize(bytes.substr(0, n))) << n;
    std::string flipped = bytes;
    flipped[n] ^= 0x10;
    EXPECT_FALSE(Artifact::deserialize(flipped)) << n;
  }
}

TEST(Artifact, NamesANewerFormatAndAForeignFile) {
  std::string bytes = makeArtifact().serialize();
  bytes[8] = 99;
  EXPECT_ERROR(Artifact::deserialize(bytes), "has format 99");
  EXPECT_ERROR(Artifact::deserialize("func.func"), "not a MultiRamp artifact");
}

TEST(Artifact, WhatPassesTheLoaderAfterDamageIsWellFormed) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  std::string bytes = makeArtifact().serialize();
  int refused = 0, accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string damaged = bytes;
    damaged[16 + random() % (bytes.size() - 16)] = static_cast<char>(random());
    repairChecksum(damaged);
    Result<Artifact> artifact = Artifact::deserialize(damaged);
    ++(artifact ? accepted : refused);
    if (artifact)
      EXPECT_NE(must(host::Bytecode::decode(*artifact)).print(), "");
  }
  EXPECT_GT(refused, 1000);
  EXPECT_GT(accepted, 100);
}

TEST(Artifact, ItsPartsMustAgree) {
  Artifact artifact = makeArtifact();
  artifact.kernels[0].argumentBytes = 16;
  EXPECT_ERROR(artifact.verify(),
               "takes 16 bytes, but the host program passes");
  artifact.kernels.clear();
  EXPECT_ERROR(artifact.verify(), "malformed dispatch");
  artifact = makeArtifact();
  artifact.signature.results.clear();
  EXPECT_ERROR(artifact.verify(), "of the host program is malformed");
  artifact = makeAddArtifact();
  artifact.signature.parameters[0].strides = {kDynamic};
  EXPECT_ERROR(artifact.verify(), "but its parameters take 44");
  artifact.signature.parameters[0].strides = {1, 1};
  EXPECT_ERROR(artifact.verify(), "1 sizes but 2 strides");
}

TEST(Artifact, IsRefusedByADeviceThatItDoesNotSuit) {
  Device device = must(Device::open("cpu"));
  EXPECT_ERROR(device.load(makeArtifact()), "is for the back end 'vulkan'");
  EXPECT_ERROR(device.load(makeAddArtifact()), "must be linked");
  auto loadWith = [&](GridKernel kernel) {
    Artifact artifact = makeAddArtifact();
    kernel.name = "add";
    kernel.argumentBytes = sizeof(AddArguments);
    artifact.kernels = {kernel};
    return device.load(artifact, linkTo(addKernel));
  };
  EXPECT_ERROR(loadWith({.features = {Feature::Shuffle32}}),
               "needs the feature shuffle32");
  EXPECT_ERROR(loadWith({.localBytes = 1 << 30}), "of local memory");
  EXPECT_ERROR(loadWith({.subgroupWidth = 32}), "sub-groups of 32");
  EXPECT_ERROR(loadWith({.groupSize = Size3{64, 64}}), "limit of 1024");
}

TEST(Artifact, SavesAndLoadsFiles) {
  namespace fs = std::filesystem;
  std::string folder = testing::TempDir() + "artifact XXXXXX";
  ASSERT_TRUE(mkdtemp(folder.data()));
  std::string path = folder + "/k", link = folder + "/link";
  EXPECT_ERROR(Artifact::load(path), "No such file");
  EXPECT_ERROR(makeArtifact().save(folder + "/no/k"), "cannot write");
  EXPECT_ERROR(makeArtifact().save(folder), "Is a directory");

  must(writeFile(path, "old"));
  fs::permissions(path, fs::perms::owner_all);
  fs::create_symlink(path, link);
  must(makeArtifact().save(link));
  EXPECT_TRUE(must(Artifact::load(path)) == makeArtifact());
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::remove_all(folder), 3U) << "a temporary file is left";
}

} // namespace
} // namespace multiramp::test
