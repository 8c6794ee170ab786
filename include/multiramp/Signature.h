// What a kernel takes and returns.

#ifndef MULTIRAMP_SIGNATURE_H
#define MULTIRAMP_SIGNATURE_H

#include "multiramp/ElementType.h"

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace multiramp {

/// Marks a size or stride that is known only at the call. It equals MLIR's
/// marker for a dynamic size.
inline constexpr int64_t kDynamic = std::numeric_limits<int64_t>::min();

/// What a kernel may do to a buffer.
enum class Access : uint8_t { None = 0, Read = 1, Write = 2, ReadWrite = 3 };

constexpr Access operator|(Access a, Access b) {
  return static_cast<Access>(static_cast<int>(a) | static_cast<int>(b));
}
constexpr bool isRead(Access access) {
  return access == Access::Read || access == Access::ReadWrite;
}
constexpr bool isWritten(Access access) {
  return access == Access::Write || access == Access::ReadWrite;
}

struct Parameter {
  /// The name in error messages. It may be empty.
  std::string name;
  ElementType type = ElementType::F32;
  bool isBuffer = false;

  /// The size of each dimension of a buffer. `kDynamic` accepts any size.
  std::vector<int64_t> sizes;
  /// The strides, in elements. If this is empty, the buffer is dense and
  /// row-major, which is MLIR's identity layout.
  std::vector<int64_t> strides;
  Access access = Access::ReadWrite;
  /// Promises that no byte which the kernel writes is shared between this
  /// buffer and another argument.
  bool noalias = false;
  /// Of an integer or of integer elements. An argument must agree with it.
  Sign sign = Sign::Unstated;

  static Parameter scalar(std::string name, ElementType type);
  /// A dense row-major buffer whose sizes are all dynamic.
  static Parameter buffer(std::string name, ElementType type, unsigned rank,
                          Access access);

  bool operator==(const Parameter &) const = default;
};

struct Signature {
  std::vector<Parameter> parameters;
  std::vector<ElementType> results;
  /// One for each result, or empty if none states a sign.
  std::vector<Sign> resultSigns = {};
  /// One for each result, or empty if all are scalars. An array has its sizes
  /// here, and the call decides those that are `kDynamic`.
  std::vector<std::optional<std::vector<int64_t>>> resultSizes = {};

  bool isArrayResult(size_t index) const {
    return index < resultSizes.size() && resultSizes[index];
  }

  Sign getResultSign(size_t index) const {
    return index < resultSigns.size() ? resultSigns[index] : Sign::Unstated;
  }

  bool operator==(const Signature &) const = default;
};

} // namespace multiramp

#endif // MULTIRAMP_SIGNATURE_H
