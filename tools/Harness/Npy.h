// NumPy's file format for one array.

#ifndef MULTIRAMP_TOOLS_HARNESS_NPY_H
#define MULTIRAMP_TOOLS_HARNESS_NPY_H

#include "tools/Harness/Array.h"

#include <string_view>

namespace multiramp::tools {

/// Reads versions 1 to 3, in either byte order and either storage order. An
/// integer type with no `sign` takes signed and unsigned elements of its width.
/// NumPy has no bf16, so that takes elements of two raw bytes.
Result<Array> parseNpy(std::string_view file, ElementType type,
                       Sign sign = Sign::Unstated);

/// The bytes that `numpy.save` writes. Integers that have no sign are
/// written as signed.
std::string formatNpy(const Array &array);

} // namespace multiramp::tools

#endif // MULTIRAMP_TOOLS_HARNESS_NPY_H
