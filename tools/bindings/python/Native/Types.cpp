#include "tools/bindings/python/Native/Types.h"

#include "multiramp/FloatMode.h"
#include "multiramp/Signature.h"

#include <array>
#include <bit>
#include <cctype>
#include <cstring>

namespace multiramp::python {

namespace {

struct TypeRow {
  const char *name;
  ScalarType type;
  int numPyNumber;
  nb::dlpack::dtype_code code;
};

using Code = nb::dlpack::dtype_code;

/// In the order of `ScalarType`.
constexpr TypeRow typeRows[] = {
    {"BOOL", ScalarType::Bool, NPY_BOOL, Code::Bool},
    {"I8", ScalarType::I8, NPY_INT8, Code::Int},
    {"I16", ScalarType::I16, NPY_INT16, Code::Int},
    {"I32", ScalarType::I32, NPY_INT32, Code::Int},
    {"I64", ScalarType::I64, NPY_INT64, Code::Int},
    {"U8", ScalarType::U8, NPY_UINT8, Code::UInt},
    {"U16", ScalarType::U16, NPY_UINT16, Code::UInt},
    {"U32", ScalarType::U32, NPY_UINT32, Code::UInt},
    {"U64", ScalarType::U64, NPY_UINT64, Code::UInt},
    {"INDEX", ScalarType::Index, NPY_INT64, Code::Int},
    {"F16", ScalarType::F16, NPY_FLOAT16, Code::Float},
    {"BF16", ScalarType::BF16, NPY_NOTYPE, Code::Bfloat},
    {"F32", ScalarType::F32, NPY_FLOAT32, Code::Float},
    {"F64", ScalarType::F64, NPY_FLOAT64, Code::Float}};

const TypeRow &rowOf(ScalarType type) {
  return typeRows[static_cast<size_t>(type)];
}

template <typename T>
T readAs(const void *bits) {
  T number;
  std::memcpy(&number, bits, sizeof number);
  return number;
}

} // namespace

Sign signOf(ScalarType type) {
  if (rowOf(type).code == Code::UInt)
    return Sign::Unsigned;
  return rowOf(type).code == Code::Int ? Sign::Signed : Sign::Unstated;
}

ScalarType joinSign(ElementType type, Sign sign) {
  using enum ScalarType;
  constexpr ScalarType types[2][10] = {
      {Bool, I8, I16, I32, I64, Index, F16, BF16, F32, F64},
      {Bool, U8, U16, U32, U64, U64, F16, BF16, F32, F64}};
  return types[sign == Sign::Unsigned][static_cast<size_t>(type)];
}

std::optional<ScalarType> findScalarType(PyArray_Descr *dtype) {
  if (!PyArray_ISNBO(dtype->byteorder))
    return std::nullopt;
  static constexpr auto byNumber = [] {
    std::array<std::optional<ScalarType>, NPY_NTYPES_LEGACY> types;
    for (const TypeRow &row : typeRows)
      if (row.numPyNumber < NPY_NTYPES_LEGACY && !types[row.numPyNumber])
        types[row.numPyNumber] = row.type;
    types[NPY_LONGLONG] = ScalarType::I64;
    types[NPY_ULONGLONG] = ScalarType::U64;
    return types;
  }();
  if (static_cast<size_t>(dtype->type_num) < byNumber.size())
    return byNumber[dtype->type_num];
  if (std::string_view(dtype->typeobj->tp_name).ends_with("bfloat16"))
    return ScalarType::BF16;
  return std::nullopt;
}

std::optional<ScalarType> findScalarType(nb::dlpack::dtype dtype) {
  for (const TypeRow &row : typeRows)
    if (toDLPackType(row.type) == dtype)
      return row.type;
  return std::nullopt;
}

ScalarType toScalarType(nb::handle type) {
  if (nb::isinstance<ScalarType>(type))
    return nb::cast<ScalarType>(type);
  nb::object dtype = nb::module_::import_("numpy").attr("dtype")(type);
  if (auto found =
          findScalarType(reinterpret_cast<PyArray_Descr *>(dtype.ptr())))
    return *found;
  raise({"the type " + encodeText(nb::str(dtype)) + " is not supported"});
}

nb::dlpack::dtype toDLPackType(ScalarType type) {
  return {static_cast<uint8_t>(rowOf(type).code),
          static_cast<uint8_t>(8 * byteSize(storageOf(type))), 1};
}

nb::object toNumPyType(ScalarType type) {
  if (type == ScalarType::BF16)
    return nb::module_::import_("numpy").attr("dtype")(
        nb::module_::import_("ml_dtypes").attr("bfloat16"));
  return nb::steal(reinterpret_cast<PyObject *>(
      PyArray_DescrFromType(rowOf(type).numPyNumber)));
}

nb::object wrapScalar(ScalarType type, const void *bits, bool asNumPy) {
  if (!asNumPy) {
    if (type == ScalarType::Index || type == ScalarType::I64)
      return nb::int_(readAs<int64_t>(bits));
    if (type == ScalarType::F64)
      return nb::float_(readAs<double>(bits));
    if (type == ScalarType::Bool)
      return nb::bool_(readAs<uint8_t>(bits) != 0);
    if (type == ScalarType::BF16)
      return nb::float_(
          std::bit_cast<float>(uint32_t{readAs<uint16_t>(bits)} << 16));
  }
  nb::object dtype = toNumPyType(type);
  nb::object scalar = nb::steal(
      PyArray_Scalar(const_cast<void *>(bits),
                     reinterpret_cast<PyArray_Descr *>(dtype.ptr()), nullptr));
  return asNumPy ? scalar : scalar.attr("item")();
}

/// "floorDiv" gives "FLOOR_DIV".
static std::string toConstantName(std::string_view name) {
  if (name == "isNaN")
    return "IS_NAN";
  std::string constant;
  for (char letter : name) {
    if (std::isupper(letter))
      constant += '_';
    constant += static_cast<char>(std::toupper(letter));
  }
  return constant;
}

void bindTypes(nb::module_ &module) {
  nb::enum_<ScalarType> types(
      module, "ScalarType",
      "The type of a value or of an array's elements. INDEX is the signed "
      "64-bit type of loop counters and sizes.");
  for (const TypeRow &row : typeRows)
    types.value(row.name, row.type);
  module.def(
      "to_scalar_type", [](TypeLike type) -> ScalarType { return type; },
      "type"_a);

  nb::enum_<Op> ops(module, "Op", "An operation of the Builder.");
  for (int number = 0; !nameOf(static_cast<Op>(number)).empty(); ++number) {
    auto op = static_cast<Op>(number);
    ops.value(toConstantName(nameOf(op)).c_str(), op);
  }

  nb::enum_<FloatMode>(module, "FloatMode",
                       "How the rounding of float operations may change.")
      .value("EXACT", FloatMode::Exact, "Each is rounded alone, in order.")
      .value("CONTRACT", FloatMode::Contract, "A multiply and an add may fuse.")
      .value("REASSOCIATE", FloatMode::Reassociate,
             "Sums and products may be reordered.")
      .value("FAST", FloatMode::Fast, "Both CONTRACT and REASSOCIATE.");

  nb::enum_<Access>(module, "Access", "What a kernel may do to an array.")
      .value("NONE", Access::None)
      .value("READ", Access::Read)
      .value("WRITE", Access::Write)
      .value("READ_WRITE", Access::ReadWrite);
  module.attr("DYNAMIC") = kDynamic;
}

} // namespace multiramp::python
