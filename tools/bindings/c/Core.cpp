#include "tools/bindings/c/Handles.h"

using namespace multiramp;
using namespace multiramp::capi;

MULTIRAMP_HANDLE(MrError, multiramp::Error);

static_assert(MR_DYNAMIC == kDynamic);
static_assert(MR_INDEX == static_cast<int>(ElementType::Index) &&
              MR_F64 == static_cast<int>(ElementType::F64));

/// Stands in for an error that there is no memory for. The text is short enough
/// to need none.
static MrError *getSpareError() {
  static Error spare = {"out of memory"};
  return reinterpret_cast<MrError *>(&spare);
}

MrError *capi::exportError(const char *message,
                           const SourceLocation &location) noexcept {
  try {
    return reinterpret_cast<MrError *>(new Error{message, location});
  } catch (const std::bad_alloc &) {
    return getSpareError();
  }
}

const char *mrGetVersion() { return MULTIRAMP_VERSION; }

const char *mrErrorGetMessage(const MrError *error) {
  return error ? unwrap(error).message.c_str() : "";
}

MrLocation mrErrorGetLocation(const MrError *error) {
  return error ? exportLocation(unwrap(error).location) : MrLocation{"", 0, 0};
}

void mrErrorDestroy(MrError *error) {
  if (error != getSpareError())
    destroy(error);
}

const char *mrBytesGetData(const MrBytes *bytes) {
  return bytes ? unwrap(bytes).c_str() : "";
}

size_t mrBytesGetSize(const MrBytes *bytes) {
  return bytes ? unwrap(bytes).size() : 0;
}

void mrBytesDestroy(MrBytes *bytes) { destroy(bytes); }

const char *mrTypeGetName(MrType type) {
  std::optional<ElementType> found = findType(type);
  // Each name is a whole literal, and so ends in a zero.
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
  return found ? toString(*found).data() : "";
}

size_t mrTypeGetSize(MrType type) {
  std::optional<ElementType> found = findType(type);
  return found ? byteSize(*found) : 0;
}
