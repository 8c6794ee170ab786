// A binary encoding in which each struct lists its fields once, for both
// directions:
//
//   template <> struct Fields<Point> {
//     static void visit(auto &archive, auto &p) { archive(p.x, p.y); }
//   };
//
// Numbers and enums are little-endian and as wide as their type. A string or a
// vector starts with a 64-bit length, and an optional with a bool.

#ifndef MULTIRAMP_LIB_SUPPORT_ARCHIVE_H
#define MULTIRAMP_LIB_SUPPORT_ARCHIVE_H

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace multiramp {

template <typename T>
struct Fields;

class ArchiveWriter {
public:
  /// Writes after `start`.
  explicit ArchiveWriter(std::string start = {}) : bytes(std::move(start)) {}

  template <typename... Ts>
  void operator()(const Ts &...values) {
    (write(values), ...);
  }

  std::string take() { return std::move(bytes); }

private:
  template <typename T>
  void write(const T &value) {
    if constexpr (std::is_scalar_v<T>)
      bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
    else
      Fields<T>::visit(*this, value);
  }
  void write(const std::string &text) { write(std::string_view(text)); }
  void write(std::string_view text) {
    write<uint64_t>(text.size());
    bytes += text;
  }
  template <typename T>
  void write(const std::vector<T> &values) {
    write<uint64_t>(values.size());
    for (const T &value : values)
      write(value);
  }
  template <typename T, size_t N>
  void write(const std::array<T, N> &values) {
    for (const T &value : values)
      write(value);
  }
  template <typename T>
  void write(const std::optional<T> &value) {
    write(value.has_value());
    if (value)
      write(*value);
  }

  std::string bytes;
};

/// Safe on any bytes, and uses memory in proportion to them. The range of an
/// enum is the caller's to check.
class ArchiveReader {
public:
  explicit ArchiveReader(std::string_view bytes) : rest(bytes) {}

  template <typename... Ts>
  void operator()(Ts &...values) {
    (read(values), ...);
  }

  void fail() { hasFailed = true; }
  /// Whether the reads succeeded and used up the bytes.
  bool isComplete() const { return !hasFailed && rest.empty(); }

private:
  std::string_view take(uint64_t count) {
    hasFailed |= count > rest.size();
    if (hasFailed)
      return {};
    std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
  }
  template <typename T>
  T next() {
    T value{};
    read(value);
    return value;
  }

  template <typename T>
  void read(T &value) {
    if constexpr (!std::is_scalar_v<T>)
      Fields<T>::visit(*this, value);
    else if (std::string_view taken = take(sizeof value); !hasFailed)
      std::memcpy(&value, taken.data(), taken.size());
  }
  void read(bool &value) {
    auto byte = next<uint8_t>();
    hasFailed |= byte > 1;
    value = byte == 1;
  }
  void read(std::string_view &text) { text = take(next<uint64_t>()); }
  void read(std::string &text) { text = take(next<uint64_t>()); }
  template <typename T>
  void read(std::vector<T> &values) {
    for (auto count = next<uint64_t>(); count > 0 && !hasFailed; --count)
      read(values.emplace_back());
  }
  template <typename T, size_t N>
  void read(std::array<T, N> &values) {
    for (T &value : values)
      read(value);
  }
  template <typename T>
  void read(std::optional<T> &value) {
    if (next<bool>())
      read(value.emplace());
  }

  std::string_view rest;
  bool hasFailed = false;
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_SUPPORT_ARCHIVE_H
