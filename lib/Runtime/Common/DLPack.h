// DLPack's `DLTensor`, whose layout is the same in every version. It is
// declared here so that neither the build nor its users need DLPack's header.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_DLPACK_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_DLPACK_H

#include "lib/Runtime/Common/Shape.h"

#include <vector>

namespace multiramp::runtime {

/// A tensor that has been read. Its shape is not yet measured.
struct DLPackTensor {
  /// A tensor without strides is row-major; it gets them in `spareStrides`. An
  /// error continues a sentence that begins with the tensor's name.
  static Result<DLPackTensor> read(const void *tensor,
                                   std::vector<int64_t> &spareStrides);

  /// Of the first element.
  uint64_t address = 0;
  Shape shape;
  /// The back end whose memory holds it, and that back end's device.
  std::string_view backend;
  int32_t deviceIndex = 0;
};

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_DLPACK_H
