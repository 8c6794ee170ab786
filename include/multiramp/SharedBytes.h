// Large data that copies of an artifact share.

#ifndef MULTIRAMP_SHAREDBYTES_H
#define MULTIRAMP_SHAREDBYTES_H

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

namespace multiramp {

/// Bytes that never change, at an address that is a multiple of `kAlignment`.
class SharedBytes {
public:
  static constexpr size_t kAlignment = 64;

  SharedBytes() = default;
  /// `bytes` must be aligned, and must live as long as `owner`.
  SharedBytes(std::string_view bytes, std::shared_ptr<const void> owner)
      : bytes(bytes), owner(std::move(owner)) {}

  static SharedBytes copyOf(std::string_view bytes);

  std::string_view view() const { return bytes; }

  bool operator==(const SharedBytes &other) const {
    return bytes == other.bytes;
  }

private:
  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

} // namespace multiramp

#endif // MULTIRAMP_SHAREDBYTES_H
