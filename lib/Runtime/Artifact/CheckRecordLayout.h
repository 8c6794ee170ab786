// The memory through which a GPU kernel reports a failed check.

#ifndef MULTIRAMP_LIB_RUNTIME_ARTIFACT_CHECKRECORDLAYOUT_H
#define MULTIRAMP_LIB_RUNTIME_ARTIFACT_CHECKRECORDLAYOUT_H

#include <cstdint>

namespace multiramp {

/// It is zero when a call starts. The first work-item that fails a check sets
/// `site` atomically, and then stores `values`. Artifacts depend on the layout.
struct CheckRecordLayout {
  /// One more than the position in `Artifact::checkMessages`.
  uint32_t site = 0;
  uint32_t padding = 0;
  int64_t values[4] = {};
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_RUNTIME_ARTIFACT_CHECKRECORDLAYOUT_H
