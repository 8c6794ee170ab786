// The element type and shape of an array, and where its elements are in memory.

#ifndef MULTIRAMP_LAYOUT_H
#define MULTIRAMP_LAYOUT_H

#include "multiramp/ElementType.h"

#include <cstdint>
#include <type_traits>
#include <vector>

namespace multiramp {

/// The element type that corresponds to a C++ type. Arrays of i64 and of index
/// are interchangeable.
template <typename T>
constexpr ElementType elementTypeOf() {
  if constexpr (std::is_same_v<T, bool>)
    return ElementType::I1;
  else if constexpr (std::is_same_v<T, float>)
    return ElementType::F32;
  else if constexpr (std::is_same_v<T, double>)
    return ElementType::F64;
  else {
    static_assert(std::is_integral_v<T> && sizeof(T) <= 8, "no element type");
    return sizeof(T) == 1   ? ElementType::I8
           : sizeof(T) == 2 ? ElementType::I16
           : sizeof(T) == 4 ? ElementType::I32
                            : ElementType::I64;
  }
}

/// The sign of a C++ type. Plain `char` states none, as it differs by platform.
template <typename T>
constexpr Sign signOf() {
  if constexpr (!std::is_integral_v<T> || std::is_same_v<T, bool> ||
                std::is_same_v<T, char>)
    return Sign::Unstated;
  else
    return std::is_signed_v<T> ? Sign::Signed : Sign::Unsigned;
}

/// Element `i` lies `sum(i[k] * strides[k])` elements after the first. Strides
/// may be zero or negative. A layout is checked where it is used.
struct Layout {
  ElementType type = ElementType::F32;
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  /// Of integer elements. A parameter of the other sign refuses the array.
  Sign sign = Sign::Unstated;

  static Layout rowMajor(ElementType type, std::vector<int64_t> sizes,
                         Sign sign = Sign::Unstated);
  static Layout columnMajor(ElementType type, std::vector<int64_t> sizes,
                            Sign sign = Sign::Unstated);
  /// Sets the strides from the sizes, in the memory that they already have.
  void makeRowMajor();

  /// Whether both put the same elements in the same places, whatever the signs.
  bool operator==(const Layout &other) const {
    return type == other.type && sizes == other.sizes &&
           strides == other.strides;
  }
};

} // namespace multiramp

#endif // MULTIRAMP_LAYOUT_H
