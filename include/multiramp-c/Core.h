/* Errors, element types, and the rules of the C API.
 *
 * A function that can fail returns null on success, and otherwise an error that
 * the caller must destroy. After a failure, each handle that it would have
 * created is null. Passing null is an error unless a comment allows it.
 * Functions that cannot fail return 0, null or "" for a null argument, and
 * destroying null does nothing.
 *
 * Handles may be destroyed in any order. No function keeps a pointer that it is
 * given, except for a thread pool. A pointer that is obtained from a handle is
 * valid until that handle is destroyed.
 *
 * A struct that starts with `structSize` may gain members in later releases.
 * Zero the struct and set that member to its `sizeof`, whether the library
 * reads the struct or fills it in. Any other member that is left zero gets its
 * default. No other struct ever changes. */

#ifndef MULTIRAMP_C_CORE_H
#define MULTIRAMP_C_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The release of the library, as in "0.1.0". */
const char *mrGetVersion(void);

/* A place in a program's source. Line 0 means that none is known. */
typedef struct MrLocation {
  const char *file;
  uint32_t line;
  uint32_t column;
} MrLocation;

typedef struct MrError MrError;

const char *mrErrorGetMessage(const MrError *error);
MrLocation mrErrorGetLocation(const MrError *error);
void mrErrorDestroy(MrError *error);

/* A sequence of bytes that the library produced. A zero byte follows them, so
 * text can be used as a C string. */
typedef struct MrBytes MrBytes;

const char *mrBytesGetData(const MrBytes *bytes);
size_t mrBytesGetSize(const MrBytes *bytes);
void mrBytesDestroy(MrBytes *bytes);

/* The type of a scalar or of an array's elements. MR_I8 to MR_I64 are signed,
 * and MR_U8 to MR_U64 unsigned. A parameter that a builder declared refuses an
 * argument of the other sign. One from MLIR has no sign as a rule, and takes
 * both; it is described by the signed type. */
typedef int32_t MrType;
enum {
  MR_I1 = 0,
  MR_I8 = 1,
  MR_I16 = 2,
  MR_I32 = 3,
  MR_I64 = 4,
  MR_INDEX = 5,
  MR_F16 = 6,
  MR_BF16 = 7,
  MR_F32 = 8,
  MR_F64 = 9,
  MR_U8 = 10,
  MR_U16 = 11,
  MR_U32 = 12,
  MR_U64 = 13
};

/* The name of the type in which `type` is stored, and its size in bytes. These
 * return "" and 0 for an invalid type. */
const char *mrTypeGetName(MrType type);
size_t mrTypeGetSize(MrType type);

/* A size or stride that is known only at the call. */
#define MR_DYNAMIC INT64_MIN

/* The element with subscripts `i` is `sum(i[k] * strides[k])` elements after
 * the first. Null strides mean dense and row-major. */
typedef struct MrLayout {
  MrType type;
  uint32_t rank;
  const int64_t *sizes;
  const int64_t *strides;
} MrLayout;

/* An extent along the three axes of a grid or a group; x varies fastest. */
typedef struct MrSize3 {
  int64_t x, y, z;
} MrSize3;

/* A setting for a back end, which refuses those that it does not know. */
typedef struct MrSetting {
  const char *key;
  const char *value;
} MrSetting;

#ifdef __cplusplus
}
#endif

#endif /* MULTIRAMP_C_CORE_H */
