#ifndef MULTIRAMP_TOOLS_HARNESS_ARRAY_H
#define MULTIRAMP_TOOLS_HARNESS_ARRAY_H

#include "multiramp/Result.h"
#include "multiramp/Signature.h"

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace multiramp::tools {

/// Elements in row-major order. A scalar is an array of rank 0.
struct Array {
  ElementType type = ElementType::F32;
  std::vector<int64_t> sizes;
  std::vector<std::byte> bytes;
  /// That of its parameter. Integers that have none are shown as signed.
  Sign sign = Sign::Unstated;

  /// Refuses sizes that memory cannot hold.
  static Result<Array> zeros(ElementType type, std::vector<int64_t> sizes);
  static Array scalar(ElementType type, uint64_t bits);

  size_t count() const { return bytes.size() / byteSize(type); }
  uint64_t getBits(size_t element) const;
  void setBits(size_t element, uint64_t bits);
  /// The shortest text that gives the element's value.
  std::string formatElement(size_t element) const;
  /// As in "f32[2x3] = [0, 1, 2, 3, 4, 5]", without the middle of a long one.
  std::string summarize() const;

  bool operator==(const Array &) const = default;
};

struct Input {
  /// Unused if `sameAs` is set.
  Array array;
  /// The parameter whose buffer this one shares. It has an array of its own.
  std::optional<size_t> sameAs;
};

/// An array that a call has left, and the name of its file.
struct Output {
  std::string name;
  Array array;
  bool mayBeWritten = true;
};

/// What a call leaves: each buffer, which `readBuffer` gives for the parameter
/// that has it, and then each result.
Result<std::vector<Output>>
collectOutputs(const Signature &signature, std::span<const Input> inputs,
               const std::function<Result<Array>(size_t)> &readBuffer,
               std::vector<Array> results);

/// Saturates at the largest value.
uint64_t countBytes(ElementType type, std::span<const int64_t> sizes);

/// Calls `visit` with the offset of each element, in row-major order.
void forEachOffset(std::span<const int64_t> sizes,
                   std::span<const int64_t> strides,
                   const std::function<void(int64_t)> &visit);

/// The elements from the lowest address of a strided array to its highest.
struct Span {
  int64_t count = 0;
  /// Where the first element lies among them.
  int64_t origin = 0;
};
Result<Span> findSpan(ElementType type, std::span<const int64_t> sizes,
                      std::span<const int64_t> strides);

/// Strides that suit `parameter` and give each element a place of its own.
std::vector<int64_t> chooseStrides(const Parameter &parameter,
                                   std::span<const int64_t> sizes);

} // namespace multiramp::tools

#endif // MULTIRAMP_TOOLS_HARNESS_ARRAY_H
