// What all parts of the extension share: errors, and small conversions.

#ifndef MULTIRAMP_TOOLS_BINDINGS_PYTHON_NATIVE_MODULE_H
#define MULTIRAMP_TOOLS_BINDINGS_PYTHON_NATIVE_MODULE_H

#include "multiramp/DeviceInfo.h"
#include "multiramp/Result.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace multiramp::python {

namespace nb = nanobind;
using namespace nb::literals;

/// Raises `multiramp.Error`.
[[noreturn]] void raise(const Error &error);

template <typename T>
  requires(!std::is_void_v<T>)
T check(Result<T> result) {
  if (!result)
    raise(result.error());
  return *std::move(result);
}

inline void check(const Result<void> &result) {
  if (!result)
    raise(result.error());
}

/// Calls `work`, which returns a `Result`, while other Python threads run.
template <typename Work>
auto checkWithoutGil(Work &&work) {
  return check([&] {
    nb::gil_scoped_release released;
    return work();
  }());
}

/// Bytes that are not UTF-8, as in some file names, survive both of these.
nb::str decodeText(std::string_view text);
std::string encodeText(nb::handle text);

nb::object wrapLocation(const SourceLocation &location);

void bindTypes(nb::module_ &module);
void bindArtifacts(nb::module_ &module);
void bindDevices(nb::module_ &module);
void bindBuffers(nb::module_ &module);
void bindCompiler(nb::module_ &module);
void bindRecorder(nb::module_ &module);
void bindDispatcher(nb::module_ &module);

} // namespace multiramp::python

namespace nanobind::detail {

// NOLINTBEGIN(readability-identifier-naming)
template <>
struct type_caster<multiramp::SourceLocation> {
  NB_TYPE_CASTER(multiramp::SourceLocation,
                 const_name("multiramp._error.SourceLocation"))

  static handle from_cpp(const Value &location, rv_policy, cleanup_list *) {
    return multiramp::python::wrapLocation(location).release();
  }
};

/// One to three sizes, x first.
template <>
struct type_caster<multiramp::Size3> {
  NB_TYPE_CASTER(multiramp::Size3,
                 io_name("int | collections.abc.Sequence[int]",
                         "tuple[int, int, int]"))

  bool from_python(handle source, uint32_t, cleanup_list *) noexcept {
    std::vector<int64_t> sizes(1);
    if (!try_cast(source, sizes[0]) &&
        (!try_cast(source, sizes) || sizes.empty() || sizes.size() > 3))
      return false;
    sizes.resize(3, 1);
    value = {sizes[0], sizes[1], sizes[2]};
    return true;
  }

  static handle from_cpp(Value size, rv_policy, cleanup_list *) {
    return nanobind::make_tuple(size.x, size.y, size.z).release();
  }
};
// NOLINTEND(readability-identifier-naming)

} // namespace nanobind::detail

#endif // MULTIRAMP_TOOLS_BINDINGS_PYTHON_NATIVE_MODULE_H
