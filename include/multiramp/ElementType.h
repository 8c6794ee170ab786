#ifndef MULTIRAMP_ELEMENTTYPE_H
#define MULTIRAMP_ELEMENTTYPE_H

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace multiramp {

/// The type of a scalar or of a buffer's elements. An integer's `Sign` is
/// stated apart from it. Artifacts store these numbers, so they never change.
enum class ElementType : uint8_t {
  I1 = 0,
  I8 = 1,
  I16 = 2,
  I32 = 3,
  I64 = 4,
  Index = 5,
  F16 = 6,
  BF16 = 7,
  F32 = 8,
  F64 = 9,
};

/// How an integer is read, if a program or an argument says so. MLIR's types do
/// not. Artifacts store these numbers too.
enum class Sign : uint8_t { Unstated = 0, Signed = 1, Unsigned = 2 };

/// The bytes that one element takes in memory. An `i1` takes one.
constexpr size_t byteSize(ElementType type) {
  constexpr size_t sizes[] = {1, 1, 2, 4, 8, 8, 2, 2, 4, 8};
  return sizes[static_cast<size_t>(type)];
}

constexpr bool isFloat(ElementType type) { return type >= ElementType::F16; }

/// The type's name in MLIR.
constexpr std::string_view toString(ElementType type) {
  constexpr std::string_view names[] = {"i1",    "i8",  "i16",  "i32", "i64",
                                        "index", "f16", "bf16", "f32", "f64"};
  return names[static_cast<size_t>(type)];
}

} // namespace multiramp

#endif // MULTIRAMP_ELEMENTTYPE_H
