#include "multiramp/Buffer.h"

#include "lib/Runtime/Common/Handles.h"
#include "lib/Support/Errors.h"

#include <cstring>

namespace multiramp {

using namespace runtime;

static Error emptyHandle() {
  return makeError("the buffer is empty or was released");
}

static Result<void> checkTransfer(const BufferView *buffer, size_t bytes) {
  if (!buffer)
    return emptyHandle();
  MULTIRAMP_TRY(buffer->device->checkNotInherited());
  size_t expected = LayoutView(buffer->layout).countBytes();
  if (bytes != expected)
    return makeError("the buffer has {} bytes, but the host array has {}",
                     expected, bytes);
  return {};
}

const Layout &Buffer::getLayout() const {
  static const Layout nothing = Layout::rowMajor(ElementType::I8, {0});
  return state ? state->layout : nothing;
}

int64_t Buffer::getElementCount() const {
  return LayoutView(getLayout()).countElements();
}

Result<Device> Buffer::getDevice() const {
  if (!state)
    return emptyHandle();
  return Handles::makeDevice(state->device);
}

Result<void> Buffer::checkType(ElementType type) const {
  if (!state)
    return emptyHandle();
  if (!areInterchangeable(type, state->layout.type))
    return makeError("the buffer holds {}, but the host array holds {}",
                     toString(state->layout.type), toString(type));
  return {};
}

Result<Buffer> Buffer::view(int64_t offset, Layout layout) const {
  if (!state)
    return emptyHandle();
  MULTIRAMP_LET(span, LayoutView(layout).measure());
  auto element = static_cast<int64_t>(byteSize(layout.type));
  ByteRange parent = state->span;
  if (offset < parent.begin / element || offset > parent.end / element ||
      !parent.contains(span.shift(offset * element)))
    return makeError("a view of sizes {} and strides {} at element {} does not "
                     "fit in the buffer's {} bytes",
                     formatList(layout.sizes), formatList(layout.strides),
                     offset, parent.size());
  int64_t first = state->offset + offset * element;
  if ((state->storage->address + first) % element != 0)
    return makeError("the view is not aligned for {}", toString(layout.type));
  if (layout.sign == Sign::Unstated &&
      areInterchangeable(layout.type, state->layout.type))
    layout.sign = state->layout.sign;
  return Handles::make<Buffer>(BufferView{state->device, state->storage, first,
                                          std::move(layout), span});
}

Result<void> Buffer::readBytes(std::span<std::byte> destination) const {
  MULTIRAMP_TRY(checkTransfer(state.get(), destination.size()));
  if (destination.empty())
    return {};
  MULTIRAMP_LET(view, state->device->read(*state->storage,
                                          state->span.shift(state->offset)));
  const std::byte *first = view.data - state->span.begin;
  LayoutView(state->layout).forEachRun([&](ByteRange run, int64_t position) {
    std::memcpy(&destination[position], first + run.begin, run.size());
  });
  return {};
}

Result<uint64_t> Buffer::awaitAddress() const {
  if (!state)
    return emptyHandle();
  MULTIRAMP_TRY(state->device->checkNotInherited());
  MULTIRAMP_TRY(state->device->awaitIdle(*state->storage));
  return state->storage->address + state->offset;
}

Result<void> Buffer::writeBytes(std::span<const std::byte> source) const {
  MULTIRAMP_TRY(checkTransfer(state.get(), source.size()));
  return state->device->write(*state->storage, state->offset, state->layout,
                              source);
}

} // namespace multiramp
