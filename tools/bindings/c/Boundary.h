// What every function of the C API does on its way in and out.

#ifndef MULTIRAMP_TOOLS_BINDINGS_C_BOUNDARY_H
#define MULTIRAMP_TOOLS_BINDINGS_C_BOUNDARY_H

#include "lib/Support/Errors.h"
#include "multiramp-c/Core.h"
#include "multiramp/DeviceInfo.h"
#include "multiramp/Layout.h"
#include "multiramp/Options.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>

/// Returns an error that names the first of these pointers that is null.
#define MULTIRAMP_REQUIRE(...)                                                 \
  MULTIRAMP_TRY(::multiramp::capi::requireAll(#__VA_ARGS__, __VA_ARGS__))

namespace multiramp::capi {

/// Never null, even with no memory left.
MrError *exportError(const char *message,
                     const SourceLocation &location = {}) noexcept;

/// Runs `body`, which gives a `Result<void>`. No exception gets past this.
template <typename Body>
MrError *guard(Body body) noexcept {
  try {
    Result<void> result = body();
    return result ? nullptr
                  : exportError(result.error().message.c_str(),
                                result.error().location);
  } catch (const std::bad_alloc &) {
    return exportError("out of host memory");
  } catch (const std::exception &exception) {
    return exportError(exception.what());
  } catch (...) {
    return exportError("a callback threw an exception");
  }
}

/// The error for the pointer at `position` in the comma-separated `names`.
Error nullError(std::string_view names, size_t position);

template <typename... Pointers>
Result<void> requireAll(std::string_view names, Pointers... pointers) {
  size_t position = 0;
  if (((pointers ? (++position, true) : false) && ...))
    return {};
  return nullError(names, position);
}

/// A handle is a pointer to the C++ value itself. `Handle<H>::Value` is its
/// type.
template <typename H>
struct Handle;

template <typename H>
auto &unwrap(H *handle) {
  using Value = Handle<std::remove_const_t<H>>::Value;
  using Pointer =
      std::conditional_t<std::is_const_v<H>, const Value *, Value *>;
  return *reinterpret_cast<Pointer>(handle);
}

template <typename H>
void destroy(H *handle) noexcept {
  delete reinterpret_cast<Handle<H>::Value *>(handle);
}

template <typename H>
using Made = Result<typename Handle<H>::Value>;

/// As `guard`, for a `body` that gives the value of a new handle.
template <typename H, typename Body>
MrError *create(H **handle, Body body) noexcept {
  if (!handle)
    return exportError("the place for the new handle is null");
  *handle = nullptr;
  return guard([&]() -> Result<void> {
    MULTIRAMP_LET(value, Made<H>(body()));
    auto made = std::make_unique<typename Handle<H>::Value>(std::move(value));
    *handle = reinterpret_cast<H *>(made.release());
    return {};
  });
}

/// `data` may be null only if `count` is 0.
template <typename T>
Result<std::span<T>> readArray(T *data, size_t count, std::string_view name) {
  if (!data && count > 0)
    return makeError("'{}' is null, but has a length of {}", name, count);
  return std::span(data, count);
}

inline Result<std::string_view> readBytes(const void *data, size_t size,
                                          std::string_view name) {
  MULTIRAMP_LET(bytes, readArray(static_cast<const char *>(data), size, name));
  return std::string_view(bytes.data(), bytes.size());
}

Result<void> checkStructSize(size_t size);

/// A struct that starts with its size, from a caller of any release. Members
/// that the caller lacks are zero, as all are for a null pointer.
template <typename T>
Result<T> readStruct(const T *given) {
  T value = {};
  if (!given)
    return value;
  size_t size = given->structSize;
  MULTIRAMP_TRY(checkStructSize(size));
  const auto *bytes = reinterpret_cast<const char *>(given);
  size_t known = std::min(size, sizeof value);
  if (std::any_of(bytes + known, bytes + size, std::identity()))
    return makeError("a struct sets a member that release {} does not know",
                     mrGetVersion());
  std::memcpy(&value, given, known);
  return value;
}

/// Fills as much of such a struct as the caller has. Members that only the
/// caller knows become zero.
template <typename T>
Result<void> writeStruct(T *place, T value) {
  value.structSize = place->structSize;
  MULTIRAMP_TRY(checkStructSize(value.structSize));
  std::memset(place, 0, value.structSize);
  std::memcpy(place, &value, std::min(value.structSize, sizeof value));
  return {};
}

template <typename T>
Result<const T *> elementAt(const std::vector<T> &list, size_t index,
                            std::string_view what) {
  if (index >= list.size())
    return makeError("there is no {} {}: there are {}", what, index,
                     list.size());
  return &list[index];
}

/// For the enums that have the numbers of a C++ one, from 0 to `last`.
template <typename Enum>
Result<Enum> readEnum(int32_t number, Enum last, std::string_view what) {
  if (number < 0 || number > static_cast<int32_t>(last))
    return makeError("{} is not {}", number, what);
  return static_cast<Enum>(number);
}

/// For a member in which zero asks for the default and a negative for none.
template <typename T>
void readLimit(int64_t given, T &limit) {
  if (given != 0)
    limit = static_cast<T>(std::max<int64_t>(given, 0));
}

/// How `type` is stored; nothing if it is no type.
std::optional<ElementType> findType(MrType type);
Result<ElementType> readType(MrType type);
/// `type` must be valid.
Sign readSign(MrType type);
MrType exportType(ElementType type, Sign sign);
/// Null strides stay empty.
Result<Layout> readLayoutAsGiven(const MrLayout &layout);
Result<Layout> readLayout(const MrLayout &layout);
Result<BackendOptions> readSettings(const MrSetting *settings, size_t count);

inline Size3 readSize(MrSize3 size) { return {size.x, size.y, size.z}; }
inline MrSize3 exportSize(Size3 size) { return {size.x, size.y, size.z}; }
inline MrLocation exportLocation(const SourceLocation &location) {
  return {location.file.c_str(), location.line, location.column};
}
inline MrLayout exportLayout(ElementType type, Sign sign,
                             const std::vector<int64_t> &sizes,
                             const std::vector<int64_t> &strides) {
  return {exportType(type, sign), static_cast<uint32_t>(sizes.size()),
          sizes.data(), strides.empty() ? nullptr : strides.data()};
}

} // namespace multiramp::capi

#endif // MULTIRAMP_TOOLS_BINDINGS_C_BOUNDARY_H
