// Casts between the types of memrefs. No array here is a computed view.

#ifndef MULTIRAMP_LIB_BUILDER_VIEWS_H
#define MULTIRAMP_LIB_BUILDER_VIEWS_H

#include "lib/Builder/Recorder.h"

namespace multiramp::recording {

/// `type` has the identity layout if it `isRowMajor`.
ArrayId castArray(Recorder &recorder, ArrayId array, const std::string &type,
                  bool isRowMajor);

/// Casts to the type that `spellDynamicType` gives.
ArrayId forgetShape(Recorder &recorder, ArrayId array, bool isRowMajor);

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_VIEWS_H
