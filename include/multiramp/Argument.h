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
#include <memory>
#include <span>
#include <type_traits>

namespace multiramp {

namespace runtime {
class BoundArguments;
} // namespace runtime

/// A number, a host array or a device buffer. It refers to the elements of an
/// array and to a named `Buffer`, which must outlive it. It keeps all else that
/// it is made from: sizes, strides, and a temporary buffer or container. Only
/// such a temporary, or a rank above 6, makes it allocate.
///
/// An array of integers has the sign of its C++ type, unless it is given
/// another, and does not suit a parameter that states the opposite.
class Argument {
public:
  /// An integer suits any parameter that holds it exactly. One that states no
  /// sign takes both its signed and its unsigned range.
  template <std::integral T>
  Argument(T value)
      : kind(std::is_signed_v<T> ? Kind::Signed : Kind::Unsigned),
        bits(static_cast<uint64_t>(value)) {}
  /// The value is rounded to the parameter's floating-point type.
  Argument(double value)
      : kind(Kind::Real), bits(std::bit_cast<uint64_t>(value)) {}
  /// The same. It is not widened here, where the caller's floating-point mode
  /// could flush it to zero.
  template <std::same_as<float> T>
  Argument(T value) : kind(Kind::Float), bits(std::bit_cast<uint32_t>(value)) {}
  /// A number of exactly this type, from the bytes at `value`.
  static Argument scalar(ElementType type, const void *value,
                         Sign sign = Sign::Unstated);

  Argument(const Buffer &buffer) : kind(Kind::Buffer), buffer(&buffer) {}
  Argument(const Buffer &&buffer)
      : kind(Kind::Buffer), kept(std::make_shared<Buffer>(buffer)) {
    this->buffer = static_cast<const Buffer *>(kept.get());
  }

  /// The place for a result that is an array. A call that succeeds assigns it a
  /// new buffer, which is dense and row-major.
  template <std::same_as<Buffer> T>
  Argument(T *place) : kind(Kind::Place), data(place) {}

  /// A host array whose first element is at `data`.
  Argument(void *data, ElementType type, std::span<const int64_t> sizes,
           std::span<const int64_t> strides, Sign sign = Sign::Unstated)
      : kind(Kind::Array), type(type), sign(sign), data(data) {
    setExtents(sizes, strides);
  }
  Argument(void *data, const Layout &layout)
      : Argument(data, layout.type, layout.sizes, layout.strides, layout.sign) {
  }
  /// The same, for a parameter that is never written.
  Argument(const void *data, ElementType type, std::span<const int64_t> sizes,
           std::span<const int64_t> strides, Sign sign = Sign::Unstated)
      : Argument(const_cast<void *>(data), type, sizes, strides, sign) {
    isConst = true;
  }
  Argument(const void *data, const Layout &layout)
      : Argument(data, layout.type, layout.sizes, layout.strides, layout.sign) {
  }
  /// The same, from a pointer whose type has a sign. That counts only if it has
  /// the size of an element, since a pointer to bytes may lead to anything.
  template <std::integral T>
  Argument(T *data, ElementType type, std::span<const int64_t> sizes,
           std::span<const int64_t> strides, Sign sign = Sign::Unstated)
      : Argument(const_cast<void *>(static_cast<const void *>(data)), type,
                 sizes, strides, sign) {
    using Element = std::remove_const_t<T>;
    isConst = std::is_const_v<T>;
    if (sign == Sign::Unstated &&
        (type == ElementType::Index ? ElementType::I64 : type) ==
            elementTypeOf<Element>())
      this->sign = signOf<Element>();
  }
  template <std::integral T>
  Argument(T *data, const Layout &layout)
      : Argument(data, layout.type, layout.sizes, layout.strides, layout.sign) {
  }

  /// A host array of rank 1, from a vector, an array or a span.
  template <typename Range>
    requires requires(Range &range) { *std::data(range); }
  Argument(Range &&range) : kind(Kind::Array) {
    if constexpr (std::is_class_v<Range> && std::move_constructible<Range> &&
                  !std::ranges::enable_borrowed_range<
                      std::remove_cv_t<Range>>) {
      auto container = std::make_shared<Range>(std::forward<Range>(range));
      referTo(*container);
      kept = std::move(container);
    } else {
      referTo(range);
    }
  }
  /// A host array of rank 0, such as the destination of a result. Taking the
  /// pointer by reference keeps a C array from decaying and matching this
  /// overload.
  template <typename T>
    requires std::is_arithmetic_v<T>
  Argument(T *const &value)
      : Argument(value, elementTypeOf<std::remove_const_t<T>>(), {}, {}) {}

  /// A host array, from a pointer to DLPack's `DLTensor`. The tensor is not
  /// read until the call. For a tensor on a GPU, see `Device::wrapDLPack`.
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
    DLPack,
    Place
  };
  static constexpr size_t kInlineRank = 6;
  static constexpr uint8_t kNotInline = 255;

  template <typename Range>
  void referTo(Range &range) {
    using Element = std::remove_reference_t<decltype(*std::data(range))>;
    type = elementTypeOf<std::remove_const_t<Element>>();
    sign = signOf<std::remove_const_t<Element>>();
    isConst = std::is_const_v<Element>;
    data = const_cast<void *>(static_cast<const void *>(std::data(range)));
    inlineRank = 1;
    inlineSizes[0] = static_cast<int64_t>(std::size(range));
    inlineStrides[0] = 1;
  }

  [[gnu::always_inline]] void setExtents(std::span<const int64_t> sizes,
                                         std::span<const int64_t> strides) {
    if (sizes.size() != strides.size() || sizes.size() > kInlineRank)
        [[unlikely]]
      return keepExtents(sizes, strides);
    inlineRank = static_cast<uint8_t>(sizes.size());
    // With a constant bound it is unrolled, and not vectorized.
    for (size_t k = 0; k < kInlineRank && k < sizes.size(); ++k) {
      inlineSizes[k] = sizes[k];
      inlineStrides[k] = strides[k];
    }
  }
  [[gnu::noinline]] void keepExtents(std::span<const int64_t> sizes,
                                     std::span<const int64_t> strides) {
    inlineRank = kNotInline;
    kept = std::make_shared<Layout>(Layout{
        type, {sizes.begin(), sizes.end()}, {strides.begin(), strides.end()}});
  }

  Kind kind;
  ElementType type = ElementType::I64;
  Sign sign = Sign::Unstated;
  bool isConst = false;
  /// Of an array whose sizes and strides are inline.
  uint8_t inlineRank = kNotInline;
  union {
    uint64_t bits;
    void *data;
    const Buffer *buffer = nullptr;
  };
  /// A temporary, or the `Layout` of an array whose extents are not inline.
  std::shared_ptr<const void> kept;
  // Beyond the rank these are never read. They are left unset there, because
  // clearing them would slow every call. Setting one byte keeps GCC from
  // warning in the user's code when an argument is copied.
  union {
    char noSizes = 0;
    int64_t inlineSizes[kInlineRank];
  };
  union {
    char noStrides = 0;
    int64_t inlineStrides[kInlineRank];
  };
};

/// A list of arguments, made from a braced list, a vector, an array or a span.
class Arguments : public std::span<const Argument> {
public:
  using span::span;
  Arguments(std::span<const Argument> list) : span(list) {}
  Arguments(std::initializer_list<Argument> list)
      : span(list.begin(), list.size()) {}
};

} // namespace multiramp

#endif // MULTIRAMP_ARGUMENT_H
