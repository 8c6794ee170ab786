#include "tools/Harness/Array.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <unistd.h>

using namespace multiramp;
using namespace multiramp::tools;

static uint64_t getPhysicalMemory() {
  return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

Result<Array> Array::zeros(ElementType type, std::vector<int64_t> sizes) {
  uint64_t bytes = countBytes(type, sizes);
  if (bytes > getPhysicalMemory())
    return makeError("an array of {} {} is larger than this machine's memory",
                     fmt::join(sizes, "x"), toString(type));
  return Array{type, std::move(sizes), std::vector<std::byte>(bytes)};
}

Array Array::scalar(ElementType type, uint64_t bits) {
  Array array = {type, {}, std::vector<std::byte>(byteSize(type))};
  array.setBits(0, bits);
  return array;
}

uint64_t Array::getBits(size_t element) const {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[element * byteSize(type)], byteSize(type));
  return bits;
}

void Array::setBits(size_t element, uint64_t bits) {
  bits = truncateBits(type, bits);
  std::memcpy(&bytes[element * byteSize(type)], &bits, byteSize(type));
}

std::string Array::formatElement(size_t element) const {
  uint64_t bits = getBits(element);
  if (type == ElementType::I1)
    return bits ? "true" : "false";
  if (sign == Sign::Unsigned)
    return fmt::to_string(bits);
  if (!isFloat(type))
    return fmt::to_string(signExtend(type, bits));
  double value = decodeFloat(type, bits);
  return type == ElementType::F64 ? fmt::to_string(value)
                                  : fmt::to_string(static_cast<float>(value));
}

std::string Array::summarize() const {
  std::string name(toString(type));
  if (sign == Sign::Unsigned)
    name = fmt::format("u{}", bitWidth(type));
  if (sizes.empty())
    return fmt::format("{} = {}", name, formatElement(0));
  constexpr size_t shownAtEachEnd = 6;
  std::vector<std::string> words;
  for (size_t element = 0; element < count(); ++element) {
    if (element == shownAtEachEnd && count() > 2 * shownAtEachEnd) {
      words.emplace_back("...");
      element = count() - shownAtEachEnd;
    }
    words.push_back(formatElement(element));
  }
  return fmt::format("{}[{}] = [{}]", name, fmt::join(sizes, "x"),
                     fmt::join(words, ", "));
}

Result<std::vector<Output>>
tools::collectOutputs(const Signature &signature, std::span<const Input> inputs,
                      const std::function<Result<Array>(size_t)> &readBuffer,
                      std::vector<Array> results) {
  std::vector<Output> outputs;
  for (size_t position = 0; position < inputs.size(); ++position) {
    const Parameter &parameter = signature.parameters[position];
    if (!parameter.isBuffer)
      continue;
    MULTIRAMP_LET(array,
                  readBuffer(inputs[position].sameAs.value_or(position)));
    array.sign = parameter.sign;
    outputs.push_back({fmt::format("arg{}", position), std::move(array),
                       isWritten(parameter.access)});
  }
  for (size_t position = 0; position < results.size(); ++position) {
    results[position].sign = signature.getResultSign(position);
    outputs.push_back(
        {fmt::format("result{}", position), std::move(results[position])});
  }
  return outputs;
}

uint64_t tools::countBytes(ElementType type, std::span<const int64_t> sizes) {
  uint64_t bytes = byteSize(type);
  for (int64_t size : sizes)
    if (__builtin_mul_overflow(bytes, size, &bytes))
      bytes = UINT64_MAX;
  return bytes;
}

void tools::forEachOffset(std::span<const int64_t> sizes,
                          std::span<const int64_t> strides,
                          const std::function<void(int64_t)> &visit) {
  if (std::ranges::count(sizes, 0) > 0)
    return;
  std::vector<int64_t> index(sizes.size());
  for (int64_t offset = 0;;) {
    visit(offset);
    size_t dim = sizes.size();
    for (; dim > 0 && ++index[dim - 1] == sizes[dim - 1]; --dim) {
      index[dim - 1] = 0;
      offset -= (sizes[dim - 1] - 1) * strides[dim - 1];
    }
    if (dim == 0)
      return;
    offset += strides[dim - 1];
  }
}

Result<Span> tools::findSpan(ElementType type, std::span<const int64_t> sizes,
                             std::span<const int64_t> strides) {
  if (std::ranges::count(sizes, 0) > 0)
    return Span();
  Span span = {1, 0};
  auto most = static_cast<int64_t>(getPhysicalMemory() / byteSize(type));
  for (size_t dim = 0; dim < sizes.size(); ++dim) {
    int64_t reach = 0;
    if (__builtin_mul_overflow(sizes[dim] - 1, strides[dim], &reach) ||
        reach > most - span.count || reach < span.count - most)
      return makeError("an array of {} {} at the strides [{}] is larger than "
                       "this machine's memory",
                       fmt::join(sizes, "x"), toString(type),
                       fmt::join(strides, ", "));
    span.count += std::abs(reach);
    span.origin -= std::min<int64_t>(reach, 0);
  }
  return span;
}

std::vector<int64_t> tools::chooseStrides(const Parameter &parameter,
                                          std::span<const int64_t> sizes) {
  std::vector<int64_t> strides = parameter.strides;
  strides.resize(sizes.size(), kDynamic);
  // Each free dimension steps over all that the others have spanned so far.
  uint64_t span = 1;
  for (size_t dim = 0; dim < sizes.size(); ++dim)
    if (strides[dim] != kDynamic && sizes[dim] > 0)
      span += static_cast<uint64_t>(std::abs(strides[dim])) * (sizes[dim] - 1);
  for (size_t dim = sizes.size(); dim-- > 0;) {
    if (strides[dim] != kDynamic)
      continue;
    strides[dim] = static_cast<int64_t>(span);
    span *= sizes[dim];
  }
  return strides;
}
