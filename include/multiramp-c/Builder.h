/* Builds a program through a sequence of calls.
 *
 * No call needs to be checked for errors. The builder keeps the first error,
 * with the location that was set at the time. Later calls do nothing, and
 * mrBuilderFinish returns the error. Only one thread at a time may use a
 * builder. */

#ifndef MULTIRAMP_C_BUILDER_H
#define MULTIRAMP_C_BUILDER_H

#include "multiramp-c/JIT.h"
#include "multiramp-c/Ops.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct MrBuilder MrBuilder;

/* An immutable scalar. It can be used until the end of the loop or branch in
 * which it was created. It need not be freed. An id of 0 means no value. */
typedef struct MrValue {
  uint64_t id;
} MrValue;

/* A parameter, a scratch array, a table, local memory, a view or a variable. A
 * variable has rank 0. */
typedef struct MrArray {
  uint64_t id;
} MrArray;

/* The values of a loop's counter: `begin`, `begin + step` and so on, while they
 * are below `end`. If the step is a negative constant, they count down while
 * they are above `end`. */
typedef struct MrRange {
  /* The default is 0. */
  MrValue begin;
  MrValue end;
  /* The default is 1. */
  MrValue step;
  /* The number of lanes to request, or 0 for no request. A request never
   * changes a result. */
  int64_t lanes;
} MrRange;

/* Starts a function, for mrQueueCall. */
MrError *mrBuilderCreate(const char *name, MrFloatMode mode,
                         MrBuilder **builder);
/* Starts a hand-scheduled kernel, for mrQueueLaunch. If `groupSize` is not
 * null, the kernel accepts only that size. */
MrError *mrBuilderCreateHandScheduled(const char *name, MrFloatMode mode,
                                      const MrSize3 *groupSize,
                                      MrBuilder **builder);
/* Starts a function that other builders call. Its array parameters take arrays
 * and views of any layout. */
MrError *mrBuilderCreateFunction(const char *name, MrFloatMode mode,
                                 MrBuilder **builder);
/* Creates the program's source, or returns the first error. Nothing can be
 * added afterwards. */
MrError *mrBuilderFinish(MrBuilder *builder, MrSource **source);
void mrBuilderDestroy(MrBuilder *builder);

/* Sets the position in your language's source that the following calls come
 * from. Errors and remarks report it. */
void mrBuilderSetLocation(MrBuilder *builder, MrLocation location);
void mrBuilderSetFloatMode(MrBuilder *builder, MrFloatMode mode);
/* Records an error of your own, in the same way as a misuse of the builder. */
void mrBuilderFail(MrBuilder *builder, const char *message);
/* Returns a copy of the first error, or null if there has been none. */
MrError *mrBuilderCheck(const MrBuilder *builder);

/* Parameters, in the order of a call's arguments, and results. */

/* `parameter->isArray` is ignored. Null sizes mean that all sizes are dynamic,
 * and null strides mean dense and row-major. */
MrArray mrBuilderArrayParameter(MrBuilder *builder,
                                const MrParameter *parameter);
/* `name` may be null. */
MrValue mrBuilderScalarParameter(MrBuilder *builder, MrType type,
                                 const char *name);
/* Adds a result. Call this outside all loops and branches. */
void mrBuilderResult(MrBuilder *builder, MrValue value);
/* Adds a result that is an array, which the caller then owns. It holds what
 * `array` holds when the function ends. */
void mrBuilderArrayResult(MrBuilder *builder, MrArray array);

/* An argument or a result of a call. The member that does not apply is zero. */
typedef struct MrCallOperand {
  MrValue value;
  MrArray array;
} MrCallOperand;

/* Calls a builder from mrBuilderCreateFunction, to which nothing can be added
 * afterwards, and fills in its `results`. An array among them lives as long as
 * a scratch array would. `function` may be destroyed after the call. */
void mrBuilderCall(MrBuilder *builder, MrBuilder *function,
                   const MrCallOperand *arguments, size_t argumentCount,
                   MrCallOperand *results, size_t resultCount);

/* Values. */

/* A literal takes the type of the value or array that it is used with, and must
 * fit that type. If there is none, it keeps its C type. */
MrValue mrBuilderInt(MrBuilder *builder, int64_t number);
MrValue mrBuilderUnsigned(MrBuilder *builder, uint64_t number);
MrValue mrBuilderFloat(MrBuilder *builder, double number);
/* Gives a literal an explicit type. */
MrValue mrBuilderConstant(MrBuilder *builder, MrType type, MrValue literal);
MrValue mrBuilderApply(MrBuilder *builder, MrOp op, const MrValue *operands,
                       size_t count);
MrValue mrBuilderUnary(MrBuilder *builder, MrOp op, MrValue x);
MrValue mrBuilderBinary(MrBuilder *builder, MrOp op, MrValue x, MrValue y);
/* Converts as C does, except that a float saturates at the limits of an integer
 * type, and NaN gives 0. */
MrValue mrBuilderCast(MrBuilder *builder, MrType type, MrValue x);
/* Like mrBuilderCast, but an integer that `type` cannot hold gives the nearest
 * one that it can. */
MrValue mrBuilderSaturatingCast(MrBuilder *builder, MrType type, MrValue x);
/* Reinterprets the bits of `x` as another type of the same size. */
MrValue mrBuilderBitcast(MrBuilder *builder, MrType type, MrValue x);
/* Returns -1 if `value` is empty, or came from a call that failed. */
MrType mrBuilderGetType(const MrBuilder *builder, MrValue value);

/* Memory. Subscripts may have any integer type. A variable takes no
 * subscripts. */

/* Creates a row-major array of zeros. It lives until the end of the
 * current loop or branch, and each iteration has its own. */
MrArray mrBuilderScratch(MrBuilder *builder, MrType type, const MrValue *sizes,
                         size_t rank);
/* Creates a mutable scalar with the type of `initial`. It has the same lifetime
 * as a scratch array. */
MrArray mrBuilderVariable(MrBuilder *builder, MrValue initial);
/* Creates a read-only, row-major array from a copy of `size` bytes. */
MrArray mrBuilderTable(MrBuilder *builder, MrType type, const int64_t *sizes,
                       size_t rank, const void *elements, size_t size);
MrValue mrBuilderDim(MrBuilder *builder, MrArray array, int32_t dimension);
MrValue mrBuilderLoad(MrBuilder *builder, MrArray array,
                      const MrValue *subscripts, size_t count);
void mrBuilderStore(MrBuilder *builder, MrArray array,
                    const MrValue *subscripts, size_t count, MrValue value);
/* Atomically performs `element = op(element, value)`, and returns the old value
 * of the element. */
MrValue mrBuilderAtomic(MrBuilder *builder, MrArray array,
                        const MrValue *subscripts, size_t count, MrOp op,
                        MrValue value);
/* Stores `desired` if the element has the same bits as `expected`. Returns the
 * old value of the element. */
MrValue mrBuilderCompareAndSwap(MrBuilder *builder, MrArray array,
                                const MrValue *subscripts, size_t count,
                                MrValue expected, MrValue desired);

/* Views, which share the memory of `array` and stay within it. */

/* The elements whose subscript in `dimension` is one of `range`. */
MrArray mrBuilderSlice(MrBuilder *builder, MrArray array, int32_t dimension,
                       MrRange range);
/* Fixes the subscript in `dimension`, and so has one dimension fewer. */
MrArray mrBuilderPick(MrBuilder *builder, MrArray array, int32_t dimension,
                      MrValue subscript);
/* The same elements in row-major order, under other sizes. The dimensions that
 * it merges must be contiguous. */
MrArray mrBuilderReshape(MrBuilder *builder, MrArray array,
                         const MrValue *sizes, size_t rank);
/* Dimension `k` of the view is dimension `order[k]` of `array`. An empty order
 * reverses the dimensions. */
MrArray mrBuilderTranspose(MrBuilder *builder, MrArray array,
                           const int32_t *order, size_t count);
/* The same bytes as elements of `type`, least significant byte first. The last
 * size changes by the ratio of the element sizes, and must stay whole. */
MrArray mrBuilderReinterpret(MrBuilder *builder, MrArray array, MrType type);

/* Control flow. */

/* Begins a loop whose iterations run in order, and returns its counter. */
MrValue mrBuilderBeginLoop(MrBuilder *builder, MrRange range);
void mrBuilderEndLoop(MrBuilder *builder);
/* Begins a loop whose iterations may run at once. It gives the result of
 * running them in order, except for the order of atomics and reductions. Plain
 * stores must not meet other iterations' accesses through subscripts that were
 * loaded. Fills `counters` with one counter for each range, outermost first. */
void mrBuilderBeginParallel(MrBuilder *builder, const MrRange *ranges,
                            size_t count, MrValue *counters);
void mrBuilderEndParallel(MrBuilder *builder);
void mrBuilderBeginIf(MrBuilder *builder, MrValue condition);
void mrBuilderBeginElse(MrBuilder *builder);
void mrBuilderEndIf(MrBuilder *builder);
/* The calls up to mrBuilderBeginDo compute the condition, which is evaluated
 * before every iteration. The body may use the values of those calls. */
void mrBuilderBeginWhile(MrBuilder *builder);
void mrBuilderBeginDo(MrBuilder *builder, MrValue condition);
void mrBuilderEndWhile(MrBuilder *builder);
/* Leaves the innermost loop, which must not be parallel. */
void mrBuilderBreak(MrBuilder *builder);
/* Skips the rest of this iteration of the innermost loop. */
void mrBuilderContinue(MrBuilder *builder);

/* Writes a line to the standard error stream, for debugging on the CPU. Each
 * `{}` in `format` stands for the next of `values`, and `{{` and `}}` for a
 * brace. */
void mrBuilderPrint(MrBuilder *builder, const char *format,
                    const MrValue *values, size_t count);

/* Fails the call with `message` unless `condition` holds. If the arguments
 * decide the condition, the call is refused before it writes anything. */
void mrBuilderAssert(MrBuilder *builder, MrValue condition,
                     const char *message);
/* Performs `variable = op(variable, value)`. Inside a parallel loop, on a
 * variable from outside it, this is a reduction. The loop must then use only
 * one op on that variable, and must not read it. */
void mrBuilderReduce(MrBuilder *builder, MrArray variable, MrOp op,
                     MrValue value);
/* Like mrBuilderReduce, but with a custom combiner. This fills in the two
 * `operands`, from which the calls up to mrBuilderEndCombiner compute
 * `combined`. */
void mrBuilderBeginCombiner(MrBuilder *builder, MrArray variable, MrValue value,
                            MrValue operands[2]);
void mrBuilderEndCombiner(MrBuilder *builder, MrValue combined);
/* The same for `count` variables at once, as in an arg-max. This fills in twice
 * as many `operands`: all left ones, and then all right ones. */
void mrBuilderBeginJointCombiner(MrBuilder *builder, const MrArray *variables,
                                 const MrValue *values, size_t count,
                                 MrValue *operands);
void mrBuilderEndJointCombiner(MrBuilder *builder, const MrValue *combined,
                               size_t count);

/* Hand-scheduled kernels. */

/* Returns a value of type index. The axes are 0, 1 and 2. */
MrValue mrBuilderQuery(MrBuilder *builder, MrQuery query, int32_t axis);
/* Creates a row-major array that the work-items of a group share. */
MrArray mrBuilderLocal(MrBuilder *builder, MrType type, const int64_t *sizes,
                       size_t rank);
/* Waits for all work-items of the group or the sub-group. Each of them must
 * reach the barrier. */
void mrBuilderBarrier(MrBuilder *builder, MrBarrier scope);
/* Returns the `value` of another work-item in the sub-group. */
MrValue mrBuilderShuffle(MrBuilder *builder, MrShuffle mode, MrValue value,
                         MrValue n);

#ifdef __cplusplus
}
#endif

#endif /* MULTIRAMP_C_BUILDER_H */
