// Any bytes as an artifact file. Each is also tried with its checksum put
// right, and what verifies is run on a mock device.

#include "test/Fuzz/Parsers/Mock.h"
#include "test/Fuzz/Parsers/Require.h"

#include <cstring>
#include <zlib.h>

using namespace multiramp;

extern "C" size_t LLVMFuzzerMutate(char *data, size_t size, size_t maxSize);

static Result<Artifact> readPastChecksum(std::string file) {
  constexpr size_t checksumAt = 12, bodyAt = 16;
  if (file.size() >= bodyAt) {
    uint32_t checksum = crc32_z(0, reinterpret_cast<Bytef *>(&file[bodyAt]),
                                file.size() - bodyAt);
    std::memcpy(&file[checksumAt], &checksum, sizeof checksum);
  }
  return Artifact::deserialize(file);
}

/// Drops the code, which is not read here, so that it draws no mutations.
extern "C" size_t LLVMFuzzerCustomMutator(char *data, size_t size,
                                          size_t maxSize, unsigned) {
  if (Result<Artifact> artifact = readPastChecksum({data, size})) {
    artifact->code.clear();
    artifact->remarks.resize(std::min<size_t>(artifact->remarks.size(), 1));
    size = artifact->serialize().copy(data, maxSize);
  }
  return LLVMFuzzerMutate(data, size, maxSize);
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  bool isIntact = !!Artifact::deserialize({data, size});
  Result<Artifact> artifact = readPastChecksum({data, size});
  fuzz::require(artifact || !isIntact, "this is the right checksum");
  if (!artifact)
    return 0;
  Result<Artifact> again = Artifact::deserialize(artifact->serialize());
  fuzz::require(again && *again == *artifact,
                "a saved artifact reads back the same");
  fuzz::runOnMock(*artifact);
  return 0;
}
