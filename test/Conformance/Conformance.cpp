#include "test/Conformance/Conformance.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "lib/Support/Numbers.h"
#include "multiramp/JIT.h"

#include <cstring>

namespace multiramp::test {

static void replaceAll(std::string &text, std::string_view from,
                       std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos;)
    text.replace(at, from.size(), to);
}

Result<Kernel> compileTestKernel(const TestKernel &kernel,
                                 const Device &device) {
  static const JIT jit;
  std::string path = MULTIRAMP_CONFORMANCE_KERNELS "/" + kernel.file + ".mlir";
  MULTIRAMP_LET(text, readFile(path));
  replaceAll(text, "$T", toString(kernel.type));
  replaceAll(text, "$ADD", isFloat(kernel.type) ? "addf" : "addi");
  return jit.compile({text, path}, device, {.entry = kernel.entry});
}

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
