// DLPack's `DLTensor`, whose layout is the same in every version. The public
// headers take it as a plain pointer, so that users need not have dlpack.h.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_DLPACK_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_DLPACK_H

#include "lib/Runtime/Common/LayoutView.h"

#include <vector>

namespace multiramp::runtime {

/// A tensor that has been read. Its shape is not yet measured.
struct DLPackTensor {
  /// A tensor without strides is row-major; it gets them in `spareStrides`. An
  /// error continues a sentence that begins with the tensor's name.
  static Result<DLPackTensor> read(const void *tensor,
                                   std::vector<int64_t> &spareStrides);

  /// As in "cuda:1".
  std::string describeDevice() const;

  /// Of the first element.
  uint64_t address = 0;
  LayoutView shape;
  /// The back end whose memory holds it.
  std::string_view backend;
  /// Absent for host and managed memory, which every device of the back end can
  /// use. DLPack gives those the number 0.
  std::optional<int32_t> deviceIndex;
};

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_DLPACK_H
