// Declaring arrays.

#ifndef MULTIRAMP_LIB_BUILDER_ARRAYS_H
#define MULTIRAMP_LIB_BUILDER_ARRAYS_H

#include "lib/Builder/Recorder.h"

namespace multiramp::recording {

inline constexpr std::string_view localMemorySpace =
    ", #gpu.address_space<workgroup>";

/// Adds an array with constants for its static sizes. The caller fills in the
/// others. `layout` follows the element type in the memref's type.
Result<ArrayId> declareArray(Recorder &recorder, ArrayInfo array,
                             std::span<const int64_t> sizes,
                             std::string_view layout = "");

/// The type of a memref whose sizes are all dynamic, and unless it `isRowMajor`
/// its strides and offset too. Its elements and memory are those of `array`.
std::string spellDynamicType(const ArrayInfo &array, size_t rank,
                             bool isRowMajor);

/// Gives an array that has just been declared the sizes that its type lacks.
void readDynamicSizes(Recorder &recorder, ArrayId array,
                      std::span<const int64_t> sizes);

/// The size of each dimension, or `kDynamic` if that is no constant.
std::vector<int64_t> getShape(const Recorder &recorder, const ArrayInfo &array);

Result<void> checkRank(int64_t rank);
Result<void> checkDimension(const ArrayInfo &array, int dimension);

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_ARRAYS_H
