// Where the bytes of a strided array lie.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_LAYOUTVIEW_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_LAYOUTVIEW_H

#include "multiramp/Layout.h"
#include "multiramp/Result.h"

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace multiramp::runtime {

/// The bytes from `begin` up to, and not including, `end`.
struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
  ByteRange shift(int64_t by) const { return {begin + by, end + by}; }
  bool overlaps(ByteRange other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
  bool contains(ByteRange other) const {
    return begin <= other.begin && other.end <= end;
  }
};

/// Keeps sums of a few offsets and addresses from overflowing.
inline constexpr int64_t kMaxBytes = int64_t{1} << 60;

/// Returns false if the product reaches `kMaxBytes`, in either direction.
inline bool multiplyWithinLimit(int64_t &value, int64_t factor) {
  return !__builtin_mul_overflow(value, factor, &value) && value < kMaxBytes &&
         value > -kMaxBytes;
}

/// A `Layout` that does not own its lists.
struct LayoutView {
  LayoutView() = default;
  LayoutView(ElementType type, std::span<const int64_t> sizes,
             std::span<const int64_t> strides, Sign sign = Sign::Unstated)
      : type(type), sign(sign), sizes(sizes), strides(strides) {}
  LayoutView(const Layout &layout)
      : LayoutView(layout.type, layout.sizes, layout.strides, layout.sign) {}

  /// The least interval, relative to the first element, that holds them all; or
  /// why the shape is invalid. The other members need a valid shape.
  Result<ByteRange> measure() const;

  int64_t countElements() const;
  int64_t countBytes() const { return countElements() * byteSize(type); }
  /// These ignore the stride of a dimension of size 1, and hold if it is empty.
  bool isRowMajor() const;
  bool fillsItsSpan() const;

  /// Visits the contiguous runs of elements in row-major order. `run` is
  /// relative to the first element, and `position` counts the bytes before it.
  using RunVisitor = std::function<void(ByteRange run, int64_t position)>;
  void forEachRun(const RunVisitor &visit) const;

  ElementType type = ElementType::F32;
  Sign sign = Sign::Unstated;
  std::span<const int64_t> sizes;
  std::span<const int64_t> strides;
};

void fillRowMajorStrides(std::span<const int64_t> sizes,
                         std::vector<int64_t> &strides);

/// Whether some byte certainly belongs to both arrays, where `b` starts
/// `distance` bytes after `a`. It gives up, with false, after a bounded search.
bool certainlyOverlap(const LayoutView &a, const LayoutView &b,
                      int64_t distance);

/// As in "[4, ?]".
std::string formatList(std::span<const int64_t> values);

/// Index and i64 are the same in memory.
inline bool areInterchangeable(ElementType a, ElementType b) {
  auto isWord = [](ElementType type) {
    return type == ElementType::I64 || type == ElementType::Index;
  };
  return a == b || (isWord(a) && isWord(b));
}

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_LAYOUTVIEW_H
