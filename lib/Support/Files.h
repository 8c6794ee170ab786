// Reading and writing whole files.

#ifndef MULTIRAMP_LIB_SUPPORT_FILES_H
#define MULTIRAMP_LIB_SUPPORT_FILES_H

#include "multiramp/Result.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace multiramp {

/// Fails past `maxBytes`, and for a device or a pipe also past 1 GiB.
Result<std::string> readFile(const std::string &path,
                             uint64_t maxBytes = UINT64_MAX);

/// The same for an open file, which errors call `name`.
Result<std::string> readToEnd(int file, const std::string &name,
                              uint64_t maxBytes);

/// Replaces the file at `path` in one step, or leaves it as it was. A symbolic
/// link is followed. A device, a pipe or /dev/stdout is written in place.
Result<void> writeFile(const std::string &path, std::string_view contents);

} // namespace multiramp

#endif // MULTIRAMP_LIB_SUPPORT_FILES_H
