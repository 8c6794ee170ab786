// An array in the memory of one device.

#ifndef MULTIRAMP_BUFFER_H
#define MULTIRAMP_BUFFER_H

#include "multiramp/Layout.h"
#include "multiramp/Result.h"

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <vector>

namespace multiramp {

class Device;
namespace runtime {
struct BufferView;
struct Handles;
} // namespace runtime

/// A shared handle: copies and views refer to the same memory. The last handle
/// may be destroyed at any time, because pending work keeps the memory that it
/// uses alive.
class Buffer {
public:
  /// An empty handle, which every operation refuses.
  Buffer() = default;
  explicit operator bool() const { return state != nullptr; }

  const Layout &getLayout() const;
  int64_t getElementCount() const;
  Result<Device> getDevice() const;

  /// The same memory under `layout`, starting `offset` elements of
  /// `layout.type` after this buffer's first element. It must lie within the
  /// span of this buffer. A view of the same type that states no sign keeps
  /// this buffer's.
  Result<Buffer> view(int64_t offset, Layout layout) const;

  /// Waits for the work that writes the elements, and copies all of them out in
  /// row-major order. Fails if that work failed.
  Result<void> readBytes(std::span<std::byte> destination) const;
  /// Copies all elements in, in row-major order, after any pending work that
  /// uses them. The caller may reuse `source` as soon as this returns.
  Result<void> writeBytes(std::span<const std::byte> source) const;

  /// Waits for all pending work that uses the memory, and returns the device's
  /// address of the first element, for code outside the runtime. Fails if work
  /// that wrote the memory failed.
  Result<uint64_t> awaitAddress() const;

  /// Like `readBytes`, but also checks the element type.
  template <typename T>
  Result<std::vector<T>> read() const {
    if (Result<void> checked = checkType(elementTypeOf<T>()); !checked)
      return checked.error();
    std::vector<T> values(getElementCount());
    if (Result<void> done =
            readBytes(std::as_writable_bytes(std::span(values)));
        !done)
      return done.error();
    return values;
  }
  /// Like `writeBytes`, but takes a contiguous range and checks the element
  /// type.
  template <typename Range>
  Result<void> write(const Range &values) const {
    using T = std::remove_cvref_t<decltype(*std::data(values))>;
    if (Result<void> checked = checkType(elementTypeOf<T>()); !checked)
      return checked;
    return writeBytes(std::as_bytes(std::span(values)));
  }

  /// Empties this handle. This is only a hint: the memory returns to the
  /// device's pool once no other handle and no pending work needs it.
  void release() { state.reset(); }

private:
  friend struct runtime::Handles;
  Result<void> checkType(ElementType type) const;

  std::shared_ptr<const runtime::BufferView> state;
};

} // namespace multiramp

#endif // MULTIRAMP_BUFFER_H
