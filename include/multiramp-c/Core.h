/* Errors, element types, and the rules of the C API.
 *
 * A function that can fail returns null, or an error that the caller destroys.
 * After a failure, each handle that it would have made is null. A null argument
 * is an error unless a comment allows it; functions that cannot fail give 0,
 * null or "" for it, and destroying null does nothing.
 *
 * Handles may be destroyed in any order. No function keeps a pointer that it is
 * given, a thread pool aside. A pointer that comes out of a handle is valid
 * until that handle is destroyed.
 *
 * A struct that starts with `structSize` may gain members in later releases.
 * Zero it, and set that member to its `sizeof`, whether it is read or filled.
 * Zero asks for the default of every other member. No other struct changes. */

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

/* Bytes that the library made. A zero follows them, so text is a C string. */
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

/* The name under which a type is stored, and its bytes; "" and 0 if it is none.
 */
const char *mrTypeGetName(MrType type);
size_t mrTypeGetSize(MrType type);

/* A size or stride that is known only at the call. */
#define MR_DYNAMIC INT64_MIN

/* Element `i` lies `sum(i[k] * strides[k])` elements after the first. Null
 * strides mean dense and row-major. */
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
