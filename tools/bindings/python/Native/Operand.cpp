#include "tools/bindings/python/Native/Operand.h"

#include <algorithm>
#include <bit>

namespace multiramp::python {

/// DLPack's numbers for the devices whose tensors come with a stream.
constexpr int kCuda = 2, kRocm = 10, kCudaManaged = 13;

static bool hasStreams(int device) {
  return device == kCuda || device == kRocm || device == kCudaManaged;
}

static Result<void> setNumber(Operand &operand, OperandForm form,
                              ScalarType type, uint64_t bits) {
  operand.form = form;
  operand.type = type;
  operand.bits = bits;
  return {};
}

static Result<void> readInteger(Operand &operand, PyObject *number) {
  int overflow = 0;
  int64_t value = PyLong_AsLongLongAndOverflow(number, &overflow);
  if (overflow == 0)
    return setNumber(operand, OperandForm::PythonNumber, ScalarType::Index,
                     value);
  uint64_t large = PyLong_AsUnsignedLongLong(number);
  if (!PyErr_Occurred())
    return setNumber(operand, OperandForm::PythonNumber, ScalarType::U64,
                     large);
  PyErr_Clear();
  return Error{"is an integer of more than 64 bits"};
}

static Error refuseType(PyArray_Descr *dtype) {
  nb::str name(nb::handle(reinterpret_cast<PyObject *>(dtype)));
  return {"has the unsupported type " + encodeText(name)};
}

static Result<void> readNumPyNumber(Operand &operand, PyObject *number) {
  PyArray_Descr *dtype = PyArray_DescrFromScalar(number);
  nb::object owned = nb::steal(reinterpret_cast<PyObject *>(dtype));
  std::optional<ScalarType> type = findScalarType(dtype);
  if (!type)
    return refuseType(dtype);
  uint64_t bits = 0;
  PyArray_ScalarAsCtype(number, &bits);
  return setNumber(operand, OperandForm::NumPyNumber, *type, bits);
}

static Result<void> readNumPyArray(Operand &operand, PyObject *object,
                                   CallMemory &memory) {
  auto *array = reinterpret_cast<PyArrayObject *>(object);
  std::optional<ScalarType> type = findScalarType(PyArray_DESCR(array));
  if (!type)
    return refuseType(PyArray_DESCR(array));
  if (!PyArray_ISALIGNED(array))
    return Error{"has elements that are not aligned"};
  size_t rank = PyArray_NDIM(array);
  // The sizes are copied too, since another thread may reshape the array.
  int64_t *extents =
      std::pmr::polymorphic_allocator<int64_t>(&memory).allocate(2 * rank);
  int shift = std::countr_zero(static_cast<size_t>(PyArray_ITEMSIZE(array)));
  for (size_t k = 0; k < rank; ++k) {
    extents[k] = PyArray_DIMS(array)[k];
    extents[rank + k] = PyArray_STRIDES(array)[k] >> shift;
  }
  operand.type = *type;
  operand.isReadOnly = !PyArray_ISWRITEABLE(array);
  operand.data = PyArray_DATA(array);
  operand.sizes = {extents, rank};
  operand.strides = {extents + rank, rank};
  return {};
}

static Result<void> readView(Operand &operand, const nb::object &view,
                             CallMemory &memory) {
  operand.view = nb::steal(PyArray_FROM_O(view.ptr()));
  if (!operand.view.is_valid())
    throw nb::python_error();
  return readNumPyArray(operand, operand.view.ptr(), memory);
}

static nb::object requestCapsule(nb::handle object,
                                 std::optional<uintptr_t> given) {
  int device = nb::cast<int>(object.attr("__dlpack_device__")()[0]);
  nb::object stream = nb::none();
  // A queue's own stream keeps in order with the default one, which DLPack
  // calls 1 on CUDA and 0 on ROCm.
  if (hasStreams(device))
    stream = nb::int_(std::max<uintptr_t>(given.value_or(0), device != kRocm));
  try {
    return object.attr("__dlpack__")("stream"_a = stream,
                                     "max_version"_a = nb::make_tuple(1, 0));
  } catch (nb::python_error &error) {
    // A producer from before DLPack 1.0 does not know `max_version`.
    if (!error.matches(PyExc_TypeError))
      throw;
  }
  return object.attr("__dlpack__")("stream"_a = stream);
}

static Result<void> readTensor(Operand &operand, nb::handle object,
                               std::optional<uintptr_t> stream) {
  nb::object capsule;
  try {
    capsule = requestCapsule(object, stream);
  } catch (nb::python_error &error) {
    if (!error.matches(PyExc_Exception))
      throw;
    return Error{"cannot be shared through DLPack: " +
                 encodeText(nb::str(error.value()))};
  }
  nb::ndarray<nb::ro> tensor;
  if (nb::ndarray<> writable; nb::try_cast(capsule, writable, false))
    tensor = nb::ndarray<nb::ro>(writable);
  else if (nb::try_cast(capsule, tensor, false))
    operand.isReadOnly = true;
  else
    return Error{"gives no valid DLPack tensor"};
  operand.tensor = std::make_shared<nb::ndarray<nb::ro>>(tensor);
  std::optional<ScalarType> type = findScalarType(tensor.dtype());
  if (!type)
    return Error{"has an unsupported DLPack type"};
  operand.type = *type;
  operand.data = const_cast<void *>(tensor.data());
  operand.sizes = {tensor.shape_ptr(), tensor.ndim()};
  operand.strides = {tensor.stride_ptr(), tensor.ndim()};
  return {};
}

static Result<void> readBuffer(Operand &operand, const PythonBuffer &buffer) {
  const Layout &layout = buffer.buffer.getLayout();
  ScalarType type = buffer.getType();
  operand.type = type == ScalarType::Index ? ScalarType::I64 : type;
  operand.isReadOnly = buffer.isReadOnly;
  operand.sizes = layout.sizes;
  operand.strides = layout.strides;
  operand.buffer = &buffer;
  return {};
}

Result<void> Operand::read(nb::handle object, CallMemory &memory,
                           std::optional<uintptr_t> stream) {
  PyObject *pointer = object.ptr();
  if (PyArray_CheckExact(pointer))
    return readNumPyArray(*this, pointer, memory);
  if (PyBool_Check(pointer))
    return setNumber(*this, OperandForm::PythonNumber, ScalarType::Bool,
                     pointer == Py_True);
  if (PyLong_Check(pointer))
    return readInteger(*this, pointer);
  // NumPy's float64 is a subclass of `float`.
  if (!PyFloat_CheckExact(pointer) && PyArray_IsScalar(pointer, Generic))
    return readNumPyNumber(*this, pointer);
  if (PyFloat_Check(pointer))
    return setNumber(*this, OperandForm::PythonNumber, ScalarType::F64,
                     std::bit_cast<uint64_t>(PyFloat_AS_DOUBLE(pointer)));
  if (nb::isinstance<PythonBuffer>(object))
    return readBuffer(*this, nb::cast<const PythonBuffer &>(object));
  if (PyArray_Check(pointer)) {
    if (nb::hasattr(object, "mask"))
      return Error{"is a masked array, whose mask a kernel would ignore"};
    return readNumPyArray(*this, pointer, memory);
  }
  // The buffer protocol comes first: it always tells whether the elements are
  // read-only, which DLPack does only from version 1.0.
  if (PyObject_CheckBuffer(pointer)) {
    if (PyObject *view = PyMemoryView_FromObject(pointer))
      return readView(*this, nb::steal(view), memory);
    PyErr_Clear();
  }
  if (nb::hasattr(object, "__dlpack__"))
    return readTensor(*this, object, stream);
  return Error{std::string("is a ") + Py_TYPE(pointer)->tp_name +
               ", but must be a number, or an array with DLPack or the buffer "
               "protocol"};
}

bool Operand::isForeignTensor() const {
  constexpr int kHostDevices[] = {/*CPU*/ 1, /*CUDA*/ 3, /*ROCm*/ 11};
  return tensor && std::ranges::count(kHostDevices, tensor->device_type()) == 0;
}

StrideClass Operand::classifyStrides() const {
  bool isDense = true;
  uint64_t expected = 1;
  for (size_t k = sizes.size(); k-- > 0; expected *= sizes[k])
    isDense &= sizes[k] == 1 || strides[k] == static_cast<int64_t>(expected);
  if (isDense || expected == 0)
    return StrideClass::RowMajor;
  if (strides.back() == 1)
    return StrideClass::LastDense;
  return strides.front() == 1 ? StrideClass::FirstDense : StrideClass::Any;
}

std::optional<int64_t> Operand::getInteger() const {
  Sign sign = signOf(type);
  if (isArray() || sign == Sign::Unstated)
    return std::nullopt;
  if (sign == Sign::Unsigned)
    return bits >> 63 ? std::nullopt : std::optional<int64_t>(bits);
  size_t unused = 64 - 8 * byteSize(storageOf(type));
  return static_cast<int64_t>(bits << unused) >> unused;
}

Result<Buffer> Operand::wrapOn(const Device &device) const {
  nb::dlpack::dltensor header{data,
                              {nb::device::cpu::value, 0},
                              static_cast<int32_t>(sizes.size()),
                              toDLPackType(type),
                              const_cast<int64_t *>(sizes.data()),
                              const_cast<int64_t *>(strides.data())};
  if (tensor)
    header.device = {tensor->device_type(), tensor->device_id()};
  return device.wrapDLPack(&header);
}

/// The addresses from an array's lowest byte to just past its highest.
static std::pair<uintptr_t, uintptr_t> findSpan(const Operand &array) {
  size_t element = byteSize(storageOf(array.type));
  auto low = reinterpret_cast<uintptr_t>(array.data), high = low + element;
  for (size_t k = 0; k < array.sizes.size(); ++k) {
    if (array.sizes[k] == 0)
      return {0, 0};
    (array.strides[k] < 0 ? low : high) +=
        element * (array.sizes[k] - 1) * array.strides[k];
  }
  return {low, high};
}

bool mayOverlap(const Operand &first, const Operand &second) {
  // A buffer does not tell its address without waiting for its work.
  if (first.buffer || second.buffer)
    return true;
  auto [low, high] = findSpan(first);
  auto [otherLow, otherHigh] = findSpan(second);
  return low < otherHigh && otherLow < high;
}

} // namespace multiramp::python
