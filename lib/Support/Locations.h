// Source locations in messages.

#ifndef MULTIRAMP_LIB_SUPPORT_LOCATIONS_H
#define MULTIRAMP_LIB_SUPPORT_LOCATIONS_H

#include "multiramp/Result.h"

#include <string>

namespace multiramp {

/// "file:line:column", or as much of it as is known.
inline std::string toString(const SourceLocation &location) {
  if (location.line == 0)
    return location.file;
  return location.file + ":" + std::to_string(location.line) + ":" +
         std::to_string(location.column);
}

/// What a message about `location` begins with.
inline std::string prefixFor(const SourceLocation &location) {
  std::string place = toString(location);
  return place.empty() ? place : place + ": ";
}

} // namespace multiramp

#endif // MULTIRAMP_LIB_SUPPORT_LOCATIONS_H
