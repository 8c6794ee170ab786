// One argument of a call or a launch.

#ifndef MULTIRAMP_ARGUMENT_H
#define MULTIRAMP_ARGUMENT_H

#include "multiramp/Buffer.h"
#include "multiramp/ElementType.h"
#include "multiramp/Layout.h"

#include <bit>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <span>
#include <type_traits>

namespace multiramp {

namespace runtime {
class BoundArguments;
} // namespace runtime

/// A number, a host array or a device buffer. Like `std::string_view`, it
/// refers to what it was made from and allocates nothing.
class Argument {
public:
  /// An integer suits any parameter that holds it exactly; an integer
  /// parameter takes both its signed and its unsigned range.
  template <std::integral T>
  Argument(T value)
      : kind(std::is_signed_v<T> ? Kind::Signed : Kind::Unsigned),
        bits(static_cast<uint64_t>(value)) {}
  /// Rounded to the parameter's floating-point type.
  Argument(double value)
      : kind(Kind::Real), bits(std::bit_cast<uint64_t>(value)) {}
  /// The same. It is not widened here, where the caller's floating-point mode
  /// could flush it to zero.
  template <std::same_as<float> T>
  Argument(T value) : kind(Kind::Float), bits(std::bit_cast<uint32_t>(value)) {}
  /// A number of exactly this type, from the bytes at `value`.
  static Argument scalar(ElementType type, const void *value);

  Argument(const Buffer &buffer) : kind(Kind::Buffer), buffer(&buffer) {}

  /// A host array whose first element is at `data`.
  Argument(void *data, ElementType type, std::span<const int64_t> sizes,
           std::span<const int64_t> strides)
      : kind(Kind::Array), type(type), data(data), sizes(sizes),
        strides(strides) {}
  Argument(void *data, const Layout &layout)
      : Argument(data, layout.type, layout.sizes, layout.strides) {}
  /// The same, for a parameter that is never written.
  Argument(const void *data, ElementType type, std::span<const int64_t> sizes,
           std::span<const int64_t> strides)
      : Argument(const_cast<void *>(data), type, sizes, strides) {
    isConst = true;
  }
  Argument(const void *data, const Layout &layout)
      : Argument(data, layout.type, layout.sizes, layout.strides) {}

  /// A host array of rank 1, from a vector, an array or a span.
  template <typename Range>
    requires requires(Range &range) { *std::data(range); }
  Argument(Range &&range)
      : Argument(
            std::data(range),
            elementTypeOf<std::remove_cvref_t<decltype(*std::data(range))>>(),
            {}, {}) {
    kind = Kind::Vector;
    length = static_cast<int64_t>(std::size(range));
  }
  /// A host array of rank 0, such as the place for a result. The reference
  /// keeps a C array from decaying to match.
  template <typename T>
    requires std::is_arithmetic_v<T>
  Argument(T *const &value)
      : Argument(value, elementTypeOf<std::remove_const_t<T>>(), {}, {}) {}

  /// A host array, from a pointer to DLPack's `DLTensor`, which is read at the
  /// call. For a tensor on a GPU, see `Device::wrapDLPack`.
  static Argument dlpack(const void *tensor, bool isReadOnly = false) {
    Argument argument(tensor, ElementType::I64, {}, {});
    argument.kind = Kind::DLPack;
    argument.isConst = isReadOnly;
    return argument;
  }

private:
  friend class runtime::BoundArguments;
  enum class Kind : uint8_t {
    Signed,
    Unsigned,
    Real,
    Float,
    Typed,
    Buffer,
    Array,
    Vector,
    DLPack
  };

  Kind kind;
  ElementType type = ElementType::I64;
  bool isConst = false;
  uint64_t bits = 0;
  int64_t length = 0;
  void *data = nullptr;
  const Buffer *buffer = nullptr;
  std::span<const int64_t> sizes;
  std::span<const int64_t> strides;
};

/// A list of arguments: braces, a vector, an array or a span.
class Arguments : public std::span<const Argument> {
public:
  using span::span;
  Arguments(std::span<const Argument> list) : span(list) {}
  Arguments(std::initializer_list<Argument> list)
      : span(list.begin(), list.size()) {}
};

} // namespace multiramp

#endif // MULTIRAMP_ARGUMENT_H
