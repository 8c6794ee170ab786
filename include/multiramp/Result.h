#ifndef MULTIRAMP_RESULT_H
#define MULTIRAMP_RESULT_H

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>

namespace multiramp {

/// A place in a program's source. Line 0 means that none is known.
struct SourceLocation {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;

  bool operator==(const SourceLocation &) const = default;
};

/// Describes why a call failed. The message names the cause.
struct Error {
  std::string message;
  SourceLocation location = {};
};

/// Either a value or an error. Test which it is before you access either one.
template <typename T = void>
class [[nodiscard]] Result {
public:
  Result(T value) : state(std::in_place_index<0>, std::move(value)) {}
  Result(Error error) : state(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const { return state.index() == 0; }

  T &operator*() & { return *operator->(); }
  const T &operator*() const & { return *operator->(); }
  T &&operator*() && { return std::move(*operator->()); }
  T *operator->() { return std::get_if<0>(&state); }
  const T *operator->() const { return std::get_if<0>(&state); }

  const Error &error() const { return *std::get_if<1>(&state); }

private:
  std::variant<T, Error> state;
};

/// The outcome of a call that returns no value. `return {};` means success.
template <>
class [[nodiscard]] Result<void> {
public:
  Result() = default;
  Result(Error error) : failure(std::move(error)) {}

  explicit operator bool() const { return !failure; }

  const Error &error() const { return *failure; }

private:
  std::optional<Error> failure;
};

} // namespace multiramp

#endif // MULTIRAMP_RESULT_H
