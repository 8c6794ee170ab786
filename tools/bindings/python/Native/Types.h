// How the runtime's element types, the Builder's and NumPy's correspond.

#ifndef MULTIRAMP_TOOLS_BINDINGS_PYTHON_NATIVE_TYPES_H
#define MULTIRAMP_TOOLS_BINDINGS_PYTHON_NATIVE_TYPES_H

#include "multiramp/Builder/Ops.h"
#include "multiramp/Layout.h"
#include "tools/bindings/python/Native/Module.h"

#include <nanobind/ndarray.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL multirampNumPyApi
#ifndef MULTIRAMP_DEFINE_NUMPY_API
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

namespace multiramp::python {

Sign signOf(ScalarType type);
/// An integer that states no sign is signed.
ScalarType joinSign(ElementType type, Sign sign);

std::optional<ScalarType> findScalarType(PyArray_Descr *dtype);
std::optional<ScalarType> findScalarType(nb::dlpack::dtype dtype);
/// From a `ScalarType`, or anything that `numpy.dtype` takes.
ScalarType toScalarType(nb::handle type);

nb::dlpack::dtype toDLPackType(ScalarType type);
/// NumPy has bf16 only if the package ml_dtypes is installed.
nb::object toNumPyType(ScalarType type);

/// The number whose bytes are at `bits`, as a NumPy scalar or a Python one.
nb::object wrapScalar(ScalarType type, const void *bits, bool asNumPy);

/// A parameter that `toScalarType` converts.
struct TypeLike {
  operator ScalarType() const { return toScalarType(object); }
  nb::handle object;
};

} // namespace multiramp::python

// NOLINTBEGIN(readability-identifier-naming)
template <>
struct nanobind::detail::type_caster<multiramp::python::TypeLike> {
  NB_TYPE_CASTER(multiramp::python::TypeLike,
                 const_name("ScalarType | numpy.typing.DTypeLike"))

  bool from_python(handle source, uint32_t, cleanup_list *) noexcept {
    value.object = source;
    return true;
  }
};
// NOLINTEND(readability-identifier-naming)

#endif // MULTIRAMP_TOOLS_BINDINGS_PYTHON_NATIVE_TYPES_H
