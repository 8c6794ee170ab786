// Device buffers, and how other libraries share their memory through DLPack.

#include "tools/bindings/python/Native/Operand.h"

#include <nanobind/stl/pair.h>

#include <algorithm>

namespace multiramp::python {

namespace {

using DLPackDevice = std::pair<int, int>;
constexpr DLPackDevice kHost = {nb::device::cpu::value, 0};

/// Another library's array, which must outlive the work that uses it.
struct LentMemory {
  ~LentMemory() { (void)buffer.awaitAddress(); }

  Buffer buffer;
  nb::object object, view;
  std::shared_ptr<const void> tensor;
};

} // namespace

static Operand readArray(nb::handle object, CallMemory &memory) {
  Operand array;
  if (Result<void> done = array.read(object, memory); !done)
    raise({"the array " + done.error().message});
  if (!array.isArray())
    raise({"an array is needed, and not a number"});
  return array;
}

static nb::typed<nb::tuple, int, nb::ellipsis>
toTuple(std::span<const int64_t> numbers) {
  return nb::tuple(nb::cast(std::vector(numbers.begin(), numbers.end())));
}

static PythonBuffer allocate(const PythonDevice &device,
                             std::vector<int64_t> shape, ScalarType type) {
  Layout layout =
      Layout::rowMajor(storageOf(type), std::move(shape), signOf(type));
  return {checkWithoutGil([&] { return device.device.allocate(layout); }),
          device};
}

static nb::object read(const PythonBuffer &buffer) {
  nb::object array = nb::module_::import_("numpy").attr("empty")(
      buffer.buffer.getLayout().sizes, toNumPyType(buffer.getType()));
  auto *fields = reinterpret_cast<PyArrayObject *>(array.ptr());
  std::span bytes(static_cast<std::byte *>(PyArray_DATA(fields)),
                  PyArray_NBYTES(fields));
  checkWithoutGil([&] { return buffer.buffer.readBytes(bytes); });
  return array;
}

/// A buffer of the host that shares the memory of `array`, and so can give its
/// elements in row-major order.
static Buffer viewOnHost(const Operand &array) {
  if (array.buffer)
    return array.buffer->buffer;
  static const Device host = check(Device::open("cpu"));
  return check(array.wrapOn(host));
}

static void write(const PythonBuffer &buffer, const Operand &array) {
  if (buffer.isReadOnly)
    raise({"the buffer is read-only"});
  const Layout &layout = buffer.buffer.getLayout();
  if (toDLPackType(array.type) != toDLPackType(buffer.getType()) ||
      !std::ranges::equal(array.sizes, layout.sizes))
    raise({encodeText(
        nb::str("the buffer is {} of shape {}, but the array is {} of shape {}")
            .format(std::string(nameOf(buffer.getType())),
                    toTuple(layout.sizes), std::string(nameOf(array.type)),
                    toTuple(array.sizes)))});
  size_t bytes = buffer.buffer.getElementCount() * byteSize(layout.type);
  // The array may be a view of the buffer only if the buffer is on the host.
  if (array.isHostArray() && array.classifyStrides() == StrideClass::RowMajor &&
      !buffer.device.isHost)
    return checkWithoutGil([&] {
      return buffer.buffer.writeBytes(
          {static_cast<const std::byte *>(array.data), bytes});
    });
  Buffer source = viewOnHost(array);
  std::vector<std::byte> elements(bytes);
  checkWithoutGil([&] {
    Result<void> done = source.readBytes(elements);
    return done ? buffer.buffer.writeBytes(elements) : done;
  });
}

static PythonBuffer upload(const PythonDevice &device, nb::handle object) {
  CallMemory memory;
  Operand array = readArray(object, memory);
  PythonBuffer buffer =
      allocate(device, {array.sizes.begin(), array.sizes.end()}, array.type);
  write(buffer, array);
  return buffer;
}

static PythonBuffer wrap(const PythonDevice &device, nb::handle object) {
  CallMemory memory;
  Operand array = readArray(object, memory);
  if (array.buffer) {
    if (array.buffer->device.device != device.device)
      raise({"the buffer belongs to another Device"});
    return *array.buffer;
  }
  auto lent = std::make_shared<LentMemory>();
  lent->buffer = check(array.wrapOn(device.device));
  lent->object = nb::borrow(object);
  lent->view = array.view;
  lent->tensor = array.tensor;
  return {lent->buffer, device, array.isReadOnly, lent};
}

static PythonBuffer view(const PythonBuffer &buffer, std::vector<int64_t> shape,
                         int64_t offset,
                         const std::optional<std::vector<int64_t>> &strides,
                         std::optional<TypeLike> given) {
  ScalarType type = given ? ScalarType(*given) : buffer.getType();
  Layout layout =
      Layout::rowMajor(storageOf(type), std::move(shape), signOf(type));
  if (strides)
    layout.strides = *strides;
  PythonBuffer part = buffer;
  part.buffer = check(buffer.buffer.view(offset, std::move(layout)));
  return part;
}

static DLPackDevice locate(const PythonBuffer &buffer) {
  constexpr int kVulkan = 7;
  const DeviceInfo &info = buffer.device.device.getInfo();
  if (buffer.device.isHost)
    return kHost;
  if (info.backend == "vulkan")
    return {kVulkan, info.index};
  return {info.backend == "cuda" ? nb::device::cuda::value
                                 : nb::device::rocm::value,
          info.index};
}

/// An object with `__dlpack__`. Once the host has waited for the buffer's work,
/// the consumer may use the memory on any stream.
template <typename... Qualifiers>
static nb::object share(const PythonBuffer &buffer) {
  uint64_t address =
      checkWithoutGil([&] { return buffer.buffer.awaitAddress(); });
  const Layout &layout = buffer.buffer.getLayout();
  std::vector<size_t> shape(layout.sizes.begin(), layout.sizes.end());
  auto [deviceType, index] = locate(buffer);
  return nb::cast(nb::ndarray<nb::array_api, Qualifiers...>(
      reinterpret_cast<void *>(address), shape.size(), shape.data(),
      nb::cast(buffer, nb::rv_policy::copy), layout.strides.data(),
      toDLPackType(buffer.getType()), deviceType, index));
}

static void checkStream(DLPackDevice device, std::optional<int64_t> stream) {
  if (!stream)
    return;
  bool isValid = false;
  if (device.first == nb::device::cuda::value)
    isValid = *stream >= -1 && *stream != 0;
  else if (device.first == nb::device::rocm::value)
    isValid = *stream >= -1 && *stream != 1 && *stream != 2;
  if (!isValid)
    throw nb::value_error("DLPack does not allow this stream on this device");
}

static nb::object exportDLPack(nb::handle self, std::optional<int64_t> stream,
                               std::optional<std::pair<int, int>> maxVersion,
                               std::optional<DLPackDevice> wanted,
                               std::optional<bool> copy) {
  const auto &buffer = nb::cast<const PythonBuffer &>(self);
  DLPackDevice own = locate(buffer), device = wanted.value_or(own);
  checkStream(device, stream);
  if (device != own && (device != kHost || copy == false))
    throw nb::buffer_error(
        "a buffer can go only to its own device, or as a copy to the CPU");
  if (device == kHost && (device != own || copy == true))
    return read(buffer).attr("__dlpack__")("max_version"_a = maxVersion,
                                           "copy"_a = true);
  if (buffer.device.device.getInfo().backend == "vulkan")
    throw nb::buffer_error("a Vulkan buffer can go only to the CPU, as a copy");
  nb::object shared;
  if (copy == true)
    shared = share<>(upload(buffer.device, self));
  else if (!buffer.isReadOnly)
    shared = share<>(buffer);
  else if (maxVersion && maxVersion->first >= 1)
    shared = share<nb::ro>(buffer);
  else
    throw nb::buffer_error("a read-only buffer needs DLPack 1.0 or later");
  return shared.attr("__dlpack__")("max_version"_a = maxVersion);
}

void bindBufferFactories(nb::class_<PythonDevice> &devices) {
  devices
      .def(
          "allocate",
          [](const PythonDevice &self, std::vector<int64_t> shape,
             TypeLike type) { return allocate(self, std::move(shape), type); },
          "shape"_a, "type"_a,
          "Allocates a row-major buffer whose contents are unspecified.")
      .def("upload", upload, "array"_a,
           "Returns a row-major buffer that holds a copy of `array`.")
      .def("wrap", wrap, "array"_a,
           "Returns a buffer that shares the memory of `array`, which must be "
           "on this device, and keeps it alive.");
}

void bindBuffers(nb::module_ &module) {
  nb::class_<PythonBuffer>(module, "Buffer",
                           "An array in the memory of one device.")
      .def_ro("device", &PythonBuffer::device)
      .def_ro("read_only", &PythonBuffer::isReadOnly)
      .def_prop_ro("type", &PythonBuffer::getType)
      .def_prop_ro("shape",
                   [](const PythonBuffer &self) {
                     return toTuple(self.buffer.getLayout().sizes);
                   })
      .def_prop_ro(
          "strides",
          [](const PythonBuffer &self) {
            return toTuple(self.buffer.getLayout().strides);
          },
          "In elements.")
      .def("read", read,
           nb::sig("def read(self) -> numpy.typing.NDArray[typing.Any]"),
           "Waits for the work that writes the buffer, and returns a copy.")
      .def(
          "write",
          [](const PythonBuffer &self, nb::handle array) {
            CallMemory memory;
            write(self, readArray(array, memory));
          },
          "array"_a,
          "Copies in an array of the same type and shape, after the work that "
          "uses the buffer.")
      .def("view", view, "shape"_a, nb::kw_only(), "offset"_a = 0,
           "strides"_a = nb::none(), "type"_a = nb::none(),
           "The same memory with another shape, row-major by default. `offset` "
           "and `strides` count elements of `type`.")
      .def("__dlpack_device__", locate)
      .def(
          "__dlpack__", exportDLPack, nb::kw_only(), "stream"_a = nb::none(),
          "max_version"_a = nb::none(), "dl_device"_a = nb::none(),
          "copy"_a = nb::none(),
          nb::sig(
              "def __dlpack__(self, *, stream: int | None = None, max_version: "
              "tuple[int, int] | None = None, dl_device: tuple[int, int] | "
              "None = None, copy: bool | None = None) -> typing.Any"),
          "Waits for the work that uses the buffer, and shares its memory.")
      .def("__repr__", [](const PythonBuffer &self) {
        return nb::str("<Buffer of {} {} on {}>")
            .format(std::string(nameOf(self.getType())),
                    toTuple(self.buffer.getLayout().sizes),
                    self.device.device.getInfo().backend);
      });
}

} // namespace multiramp::python
