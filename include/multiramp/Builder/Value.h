// The scalars of a program that is being built.

#ifndef MULTIRAMP_BUILDER_VALUE_H
#define MULTIRAMP_BUILDER_VALUE_H

#include "multiramp/Builder/Lineage.h"
#include "multiramp/Builder/Ops.h"

#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace multiramp::recording {
struct Handles;
} // namespace multiramp::recording

namespace multiramp::inline builder {

/// A scalar that never changes. It can be used until the end of the loop or
/// branch in which it was made.
///
/// Assigning to a `Value` makes it name another scalar, and records nothing. It
/// is an error to use that to pass a scalar out of a loop or branch, or to the
/// next iteration; those need a `Variable`.
class Value {
public:
  /// An empty value. Using it is an error.
  Value() = default;
  Value(const Value &) = default;
  /// It leaves `other` as it is.
  // NOLINTBEGIN(performance-move-constructor-init)
  Value(Value &&other) noexcept
      : recorder(other.recorder), kind(other.kind), type(other.type),
        bits(other.bits), lineage(std::move(other.lineage)) {}
  // NOLINTEND(performance-move-constructor-init)
  Value &operator=(const Value &) & = default;

  /// A literal. It takes the type of the value or array that it is used with,
  /// and must fit that type. If there is none, it keeps its C++ type.
  template <typename T>
    requires std::is_arithmetic_v<T>
  Value(T number)
      : Value(nullptr, Kind::Literal, scalarTypeOf<T>(), encode(number)) {}

  /// Returns no type if the value is empty, or came from a call that failed.
  std::optional<ScalarType> getType() const {
    return kind == Kind::Literal || kind == Kind::Recorded ? std::optional(type)
                                                           : std::nullopt;
  }

private:
  friend struct recording::Handles;
  enum class Kind : uint8_t { Empty, Literal, Recorded, Failed, OfLiterals };

  Value(std::shared_ptr<recording::Recorder> owner, Kind kind, ScalarType type,
        uint64_t bits)
      : recorder(std::move(owner)), kind(kind), type(type), bits(bits),
        lineage({recorder.get(), bits, static_cast<uint8_t>(type), false}) {}

  template <typename T>
  static uint64_t encode(T number) {
    if constexpr (std::is_floating_point_v<T>)
      return std::bit_cast<uint64_t>(static_cast<double>(number));
    else
      return static_cast<uint64_t>(+number);
  }

  std::shared_ptr<recording::Recorder> recorder;
  Kind kind = Kind::Empty;
  ScalarType type = ScalarType::Bool;
  /// The bits of a literal. For any other value, its number in its program.
  uint64_t bits = 0;
  recording::Lineage lineage;
};

using Values = std::vector<Value>;

/// These call the functions of the same names on the builder that the
/// operands belong to, so at least one operand must not be a literal.
Value apply(Op op, const Values &operands);
Value cast(ScalarType type, const Value &x);
Value saturatingCast(ScalarType type, const Value &x);
Value bitcast(ScalarType type, const Value &x);

template <typename T>
Value cast(const Value &x) {
  return cast(scalarTypeOf<T>(), x);
}
template <typename T>
Value saturatingCast(const Value &x) {
  return saturatingCast(scalarTypeOf<T>(), x);
}
template <typename T>
Value bitcast(const Value &x) {
  return bitcast(scalarTypeOf<T>(), x);
}

} // namespace multiramp::inline builder

#endif // MULTIRAMP_BUILDER_VALUE_H
