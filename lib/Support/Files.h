// Reading and writing whole files.

#ifndef MULTIRAMP_LIB_SUPPORT_FILES_H
#define MULTIRAMP_LIB_SUPPORT_FILES_H

#include "multiramp/Result.h"

#include <string>
#include <string_view>

namespace multiramp {

Result<std::string> readFile(const std::string &path);

/// Replaces the file at `path` in one step, or leaves it as it was. A symbolic
/// link is followed, and a device or a pipe is written in place.
Result<void> writeFile(const std::string &path, std::string_view contents);

} // namespace multiramp

#endif // MULTIRAMP_LIB_SUPPORT_FILES_H
