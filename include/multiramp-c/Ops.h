/* The operations of a builder. */

#ifndef MULTIRAMP_C_OPS_H
#define MULTIRAMP_C_OPS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* All operands of an operation have the same type, except for the condition of
 * a select and an integer exponent. Integer arithmetic wraps. */
typedef int32_t MrOp;
enum {
  MR_OP_NEG = 0,
  MR_OP_ABS = 1,
  /* The logical negation of a bool, or the bitwise complement of an integer. */
  MR_OP_NOT = 2,
  MR_OP_ADD = 3,
  MR_OP_SUB = 4,
  MR_OP_MUL = 5,
  /* Integer division rounds toward zero, as in C. */
  MR_OP_DIV = 6,
  /* Has the sign of the dividend, as C's `%` and `fmod` do. */
  MR_OP_REM = 7,
  MR_OP_FLOOR_DIV = 8,
  MR_OP_CEIL_DIV = 9,
  /* The remainder of MR_OP_FLOOR_DIV, which has the sign of the divisor. */
  MR_OP_MOD = 10,
  /* The upper half of the full product of integers. */
  MR_OP_MUL_HIGH = 11,
  /* These two propagate a NaN. */
  MR_OP_MIN = 12,
  MR_OP_MAX = 13,
  /* These two ignore a NaN. */
  MR_OP_MIN_NUM = 14,
  MR_OP_MAX_NUM = 15,
  MR_OP_AND = 16,
  MR_OP_OR = 17,
  MR_OP_XOR = 18,
  MR_OP_SHL = 19,
  MR_OP_SHR = 20,
  MR_OP_COUNT_LEADING_ZEROS = 21,
  MR_OP_COUNT_TRAILING_ZEROS = 22,
  MR_OP_POP_COUNT = 23,
  /* If an operand is NaN, MR_OP_NE is the only comparison that is true. */
  MR_OP_EQ = 24,
  MR_OP_NE = 25,
  MR_OP_LT = 26,
  MR_OP_LE = 27,
  MR_OP_GT = 28,
  MR_OP_GE = 29,
  /* Takes (condition, ifTrue, ifFalse). Both alternatives are always
   * evaluated. */
  MR_OP_SELECT = 30,
  /* Takes (x, low, high). */
  MR_OP_CLAMP = 31,
  /* Returns the second operand. As an atomic operation, it is an exchange. */
  MR_OP_ASSIGN = 32,
  MR_OP_FMA = 33,
  MR_OP_COPY_SIGN = 34,
  MR_OP_FLOOR = 35,
  MR_OP_CEIL = 36,
  MR_OP_TRUNC = 37,
  MR_OP_ROUND = 38,
  MR_OP_ROUND_EVEN = 39,
  MR_OP_SQRT = 40,
  MR_OP_RSQRT = 41,
  MR_OP_CBRT = 42,
  MR_OP_POW = 43,
  MR_OP_EXP = 44,
  MR_OP_EXP2 = 45,
  MR_OP_EXPM1 = 46,
  MR_OP_LOG = 47,
  MR_OP_LOG2 = 48,
  MR_OP_LOG10 = 49,
  MR_OP_LOG1P = 50,
  MR_OP_SIN = 51,
  MR_OP_COS = 52,
  MR_OP_TAN = 53,
  MR_OP_ASIN = 54,
  MR_OP_ACOS = 55,
  MR_OP_ATAN = 56,
  MR_OP_ATAN2 = 57,
  MR_OP_SINH = 58,
  MR_OP_COSH = 59,
  MR_OP_TANH = 60,
  MR_OP_ASINH = 61,
  MR_OP_ACOSH = 62,
  MR_OP_ATANH = 63,
  MR_OP_ERF = 64,
  MR_OP_ERFC = 65,
  MR_OP_IS_NAN = 66,
  MR_OP_IS_INF = 67,
  MR_OP_IS_FINITE = 68,
  MR_OP_IS_NORMAL = 69,
  /* These three give the nearest integer that the type holds, and never wrap.
   */
  MR_OP_SATURATING_ADD = 70,
  MR_OP_SATURATING_SUB = 71,
  MR_OP_SATURATING_MUL = 72
};

/* Returns a name such as "add", "floorDiv" or "exp", or "" for a value past the
 * last operation. */
const char *mrOpGetName(MrOp op);

/* How the rounding of float operations may change. */
typedef int32_t MrFloatMode;
enum {
  MR_FLOAT_EXACT = 0,
  /* A multiply and an add may fuse. */
  MR_FLOAT_CONTRACT = 1,
  /* Sums and products may be reordered. */
  MR_FLOAT_REASSOCIATE = 2,
  MR_FLOAT_FAST = 3
};

/* The queries that a work-item of a hand-scheduled kernel can make. Those up to
 * the global size take an axis. */
typedef int32_t MrQuery;
enum {
  MR_QUERY_LOCAL_ID = 0,
  MR_QUERY_GROUP_ID = 1,
  MR_QUERY_GLOBAL_ID = 2,
  MR_QUERY_GROUP_SIZE = 3,
  MR_QUERY_GROUP_COUNT = 4,
  MR_QUERY_GLOBAL_SIZE = 5,
  MR_QUERY_LANE_ID = 6,
  MR_QUERY_SUBGROUP_ID = 7,
  MR_QUERY_SUBGROUP_SIZE = 8,
  MR_QUERY_SUBGROUP_COUNT = 9,
  /* The number of work-items in this sub-group, which is below the width if the
   * sub-group is partial. */
  MR_QUERY_SUBGROUP_ITEMS = 10
};

typedef int32_t MrBarrier;
enum { MR_BARRIER_GROUP = 0, MR_BARRIER_SUBGROUP = 1 };

/* Which lane a shuffle reads: lane n, or this lane's id xor, minus or plus
 * n. */
typedef int32_t MrShuffle;
enum {
  MR_SHUFFLE_LANE = 0,
  MR_SHUFFLE_XOR = 1,
  MR_SHUFFLE_UP = 2,
  MR_SHUFFLE_DOWN = 3
};

#ifdef __cplusplus
}
#endif

#endif /* MULTIRAMP_C_OPS_H */
