// What a program can assign to: arrays, their elements, and mutable scalars.

#ifndef MULTIRAMP_BUILDER_ARRAY_H
#define MULTIRAMP_BUILDER_ARRAY_H

#include "multiramp/Builder/Value.h"

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace multiramp::inline builder {

class Element;
struct Range;

/// A handle to a parameter, a scratch array, a table, local memory or a view.
/// Copies name the same array. Assigning to one follows the rule of `Value`.
class Array {
public:
  Array(const Array &) = default;
  /// It leaves `other` as it is.
  // NOLINTBEGIN(performance-move-constructor-init)
  Array(Array &&other) noexcept
      : recorder(other.recorder), id(other.id), type(other.type),
        rank(other.rank), lineage(std::move(other.lineage)) {}
  // NOLINTEND(performance-move-constructor-init)
  Array &operator=(const Array &) = default;

  ScalarType getType() const { return type; }
  int getRank() const { return rank; }
  /// The size of a dimension, as an index.
  Value dim(int dimension) const;

  /// Subscripts may have any integer type.
  template <std::convertible_to<Value>... Subscripts>
  Element operator()(const Subscripts &...subscripts) const;
  Element operator()(const Values &subscripts) const;

  /// These call the functions of the same names on this array's builder.
  Array slice(int dimension, const Range &range) const;
  Array pick(int dimension, const Value &subscript) const;
  Array reshape(const Values &sizes) const;
  Array transpose(const std::vector<int> &order = {}) const;
  Array reinterpret(ScalarType elementType) const;
  template <typename T>
  Array reinterpret() const {
    return reinterpret(scalarTypeOf<T>());
  }

private:
  friend struct recording::Handles;
  Array() = default;

  std::shared_ptr<recording::Recorder> recorder;
  uint32_t id = 0;
  ScalarType type = ScalarType::Bool;
  int rank = 0;
  recording::Lineage lineage;
};

/// The result of `A(i, j)`: the value that the element has at this point in the
/// program. Only that temporary can be assigned to, so `auto old = A(i)` is a
/// copy of the value and not a reference.
class Element : public Value {
public:
  Element(const Element &) = default;
  // NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)
  void operator=(const Value &value) &&;
  void operator=(const Element &value) && {
    std::move(*this) = static_cast<const Value &>(value);
  }
  // NOLINTEND(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)

private:
  friend class Array;
  Element(const Value &value, const Array &array, Values subscripts)
      : Value(value), array(array), subscripts(std::move(subscripts)) {}

  Array array;
  Values subscripts;
};

template <std::convertible_to<Value>... Subscripts>
Element Array::operator()(const Subscripts &...subscripts) const {
  return (*this)(Values{Value(subscripts)...});
}

/// A mutable scalar, which stays in a register. It is an array of rank 0 that
/// can be read and assigned like a C++ variable. To keep a handle to it in a
/// symbol table, copy it to an `Array`.
///
/// A parallel loop may update a variable from outside it only by a reduction:
/// `+=`, `-=`, `*=`, `&=`, `|=`, `^=` or `Builder::reduce`.
class Variable : public Array {
public:
  Variable(Variable &&) = default;

  operator Value() const { return (*this)(); }
  // NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)
  void operator=(const Value &value) const;
  void operator=(const Variable &other) const { *this = Value(other); }
  // NOLINTEND(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)
  /// Move assignment is deleted because it would make `std::swap` lose a value.
  void operator=(Variable &&) const = delete;

  /// Calls `Builder::reduce` on this variable's builder.
  void update(Op op, const Value &value) const;

private:
  friend class Builder;
  explicit Variable(const Array &array) : Array(array) {}
};

/// An argument or a result of `Builder::call`: a value or an array.
class CallOperand {
public:
  CallOperand(Value value) : value(std::move(value)) {}
  template <typename T>
    requires std::is_arithmetic_v<T>
  CallOperand(T number) : value(number) {}
  /// A variable is passed by value.
  CallOperand(Array array) : array(std::move(array)) {}
  CallOperand(const Variable &variable) : value(variable) {}

  bool isArray() const { return array.has_value(); }
  /// Asking for the wrong one of these is an error of the builder.
  Value getValue() const;
  Array getArray() const;

private:
  Value value;
  std::optional<Array> array;
};

using CallOperands = std::vector<CallOperand>;

} // namespace multiramp::inline builder

#endif // MULTIRAMP_BUILDER_ARRAY_H
