#include "lib/Runtime/Common/HostArrays.h"

#include "lib/Support/Errors.h"

#include <algorithm>
#include <cstring>

namespace multiramp::runtime {

static ByteRange getHostBytes(const BoundValue &value) {
  return value.span.shift(reinterpret_cast<intptr_t>(value.host));
}

/// `bytes` is the union of the arrays' spans.
static Result<std::shared_ptr<DeviceStorage>>
copyIn(DeviceState &device, std::span<BoundValue *> arrays, ByteRange bytes) {
  int64_t alignment = 1;
  for (const BoundValue *array : arrays)
    alignment = std::max<int64_t>(alignment, byteSize(array->shape.type));
  int64_t padding = bytes.begin % alignment;
  MULTIRAMP_LET(storage, device.allocate(padding + bytes.size()));
  // A kernel may write only part of an array, so outputs are copied in too.
  MULTIRAMP_TRY(device.write(*storage, padding,
                             {reinterpret_cast<const std::byte *>(bytes.begin),
                              static_cast<size_t>(bytes.size())}));
  for (BoundValue *array : arrays)
    array->place(*storage, reinterpret_cast<intptr_t>(array->host) -
                               bytes.begin + padding);
  return storage;
}

Result<std::vector<std::shared_ptr<DeviceStorage>>>
copyHostArraysIn(DeviceState &device, std::span<BoundValue> values) {
  std::vector<BoundValue *> arrays;
  for (BoundValue &value : values)
    if (value.isArray && !value.storage)
      arrays.push_back(&value);
  std::ranges::sort(arrays, {}, [](const BoundValue *array) {
    return getHostBytes(*array).begin;
  });

  std::vector<std::shared_ptr<DeviceStorage>> storages;
  for (auto first = arrays.begin(), end = first; first != arrays.end();
       first = end) {
    ByteRange bytes = getHostBytes(**end++);
    for (; end != arrays.end() && getHostBytes(**end).begin < bytes.end; ++end)
      bytes.end = std::max(bytes.end, getHostBytes(**end).end);
    MULTIRAMP_LET(storage, copyIn(device, {first, end}, bytes));
    storages.push_back(storage);
  }
  return storages;
}

/// Leaves the gaps between elements alone, since another thread may own them.
static void copyElements(const BoundValue &array, const std::byte *span) {
  auto copyRun = [&](ByteRange run, int64_t) {
    std::memcpy(array.host + run.begin, span + (run.begin - array.span.begin),
                run.size());
  };
  if (array.shape.fillsItsSpan())
    copyRun(array.span, 0);
  else
    array.shape.forEachRun(copyRun);
}

Result<void> copyHostArraysOut(DeviceState &device,
                               std::span<const BoundValue> values) {
  std::vector<std::pair<const BoundValue *, HostView>> outputs;
  for (const BoundValue &value : values) {
    if (!value.host || !isWritten(value.access) || value.span.size() == 0)
      continue;
    MULTIRAMP_LET(view, device.read(*value.storage, value.getRegion().bytes));
    outputs.emplace_back(&value, view);
  }
  for (const auto &[array, view] : outputs)
    copyElements(*array, view.data);
  return {};
}

} // namespace multiramp::runtime
