#include "test/Conformance/Conformance.h"

#include "lib/Support/Numbers.h"

#include <cstring>

namespace multiramp::test {

Buffer Conformance::makeBits(ElementType type,
                             const std::vector<uint64_t> &bits,
                             std::vector<int64_t> sizes) {
  size_t size = byteSize(type);
  std::vector<std::byte> bytes(bits.size() * size);
  for (size_t n = 0; n < bits.size(); ++n)
    std::memcpy(&bytes[n * size], &bits[n], size);
  Buffer buffer = must(device.allocate(type, std::move(sizes)));
  must(buffer.writeBytes(bytes));
  return buffer;
}

std::vector<uint64_t> Conformance::readBits(const Buffer &buffer) {
  size_t size = byteSize(buffer.getLayout().type);
  std::vector<uint64_t> bits(buffer.getElementCount());
  std::vector<std::byte> bytes(bits.size() * size);
  must(buffer.readBytes(bytes));
  for (size_t n = 0; n < bits.size(); ++n)
    std::memcpy(&bits[n], &bytes[n * size], size);
  return bits;
}

std::vector<uint64_t> Conformance::makePattern(ElementType type, size_t count) {
  std::vector<uint64_t> bits(count);
  for (size_t n = 0; n < count; ++n)
    bits[n] = isFloat(type)
                  ? encodeFloat(type, -1.1) + n
                  : truncateBits(type, 0x9e3779b97f4a7c15 * (n + 1) + n / 3);
  return bits;
}

bool Conformance::supports(ElementType type) const {
  const FeatureSet &has = info.features;
  if ((type == ElementType::F16 && !has.has(Feature::Float16)) ||
      (type == ElementType::F64 && !has.has(Feature::Float64)))
    return false;
  if (byteSize(type) == 1)
    return has.has(Feature::Int8) && has.has(Feature::Storage8);
  if (byteSize(type) == 2)
    return has.has(Feature::Int16) && has.has(Feature::Storage16);
  return true;
}

} // namespace multiramp::test
