/* Writes a program call by call.
 *
 * No call needs a check. The first misuse is kept, with the location that was
 * set at the time; later calls do nothing, and mrBuilderFinish gives the error.
 * One thread uses a builder at a time. */

#ifndef MULTIRAMP_C_BUILDER_H
#define MULTIRAMP_C_BUILDER_H

#include "multiramp-c/JIT.h"
#include "multiramp-c/Ops.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct MrBuilder MrBuilder;

/* A scalar that never changes. It can be used until the end of the loop or
 * branch in which it was made. It needs no freeing, and an id of 0 is none. */
typedef struct MrValue {
  uint64_t id;
} MrValue;

/* A parameter, a scratch array, local memory, or a variable, of rank 0. */
typedef struct MrArray {
  uint64_t id;
} MrArray;

/* The counters of a loop: `begin`, `begin + step` and so on, below `end`. */
typedef struct MrRange {
  /* If none, 0. */
  MrValue begin;
  MrValue end;
  /* If none, 1. */
  MrValue step;
  /* The lanes to request, or 0. A request never changes a result. */
  int64_t lanes;
} MrRange;

/* For a function, for mrQueueCall. */
MrError *mrBuilderCreate(const char *name, MrFloatMode mode,
                         MrBuilder **builder);
/* For a kernel, for mrQueueLaunch. Unless `groupSize` is null, that is the only
 * one that it accepts. */
MrError *mrBuilderCreateHandScheduled(const char *name, MrFloatMode mode,
                                      const MrSize3 *groupSize,
                                      MrBuilder **builder);
/* The program, or else the first misuse. Nothing can be added later. */
MrError *mrBuilderFinish(MrBuilder *builder, MrSource **source);
void mrBuilderDestroy(MrBuilder *builder);

/* The place in your language's source that the next calls come from. Errors and
 * remarks give it back. */
void mrBuilderSetLocation(MrBuilder *builder, MrLocation location);
void mrBuilderSetFloatMode(MrBuilder *builder, MrFloatMode mode);
/* Reports an error of your own as if it were a misuse. */
void mrBuilderFail(MrBuilder *builder, const char *message);
/* A copy of the first misuse, or null if there has been none. */
MrError *mrBuilderCheck(const MrBuilder *builder);

/* Parameters, in the order of a call's arguments, and results. */

/* `parameter->isArray` is not read. Null sizes are all dynamic, and null
 * strides mean dense and row-major. */
MrArray mrBuilderArrayParameter(MrBuilder *builder,
                                const MrParameter *parameter);
/* `name` may be null. */
MrValue mrBuilderScalarParameter(MrBuilder *builder, MrType type,
                                 const char *name);
/* It stands outside all loops and branches. */
void mrBuilderResult(MrBuilder *builder, MrValue value);

/* Values. */

/* A literal takes the type of what it meets, and must fit that type. Where it
 * meets none, it has its C type. */
MrValue mrBuilderInt(MrBuilder *builder, int64_t number);
MrValue mrBuilderUnsigned(MrBuilder *builder, uint64_t number);
MrValue mrBuilderFloat(MrBuilder *builder, double number);
/* Gives a literal a type. */
MrValue mrBuilderConstant(MrBuilder *builder, MrType type, MrValue literal);
MrValue mrBuilderApply(MrBuilder *builder, MrOp op, const MrValue *operands,
                       size_t count);
MrValue mrBuilderUnary(MrBuilder *builder, MrOp op, MrValue x);
MrValue mrBuilderBinary(MrBuilder *builder, MrOp op, MrValue x, MrValue y);
/* Converts as C does. A float must fit the integer that it becomes. */
MrValue mrBuilderCast(MrBuilder *builder, MrType type, MrValue x);
/* The same bits as another type of the same size. */
MrValue mrBuilderBitcast(MrBuilder *builder, MrType type, MrValue x);
/* -1 if `value` is none, or the outcome of a misuse. */
MrType mrBuilderGetType(const MrBuilder *builder, MrValue value);

/* Memory. Subscripts may have any integer type, and a variable takes none. */

/* A row-major array with no contents yet. It lives until the end of this loop
 * or branch, and each iteration has its own. */
MrArray mrBuilderScratch(MrBuilder *builder, MrType type, const MrValue *sizes,
                         size_t rank);
/* A mutable scalar of the type of `initial`, with the same life. */
MrArray mrBuilderVariable(MrBuilder *builder, MrValue initial);
MrValue mrBuilderDim(MrBuilder *builder, MrArray array, int32_t dimension);
MrValue mrBuilderLoad(MrBuilder *builder, MrArray array,
                      const MrValue *subscripts, size_t count);
void mrBuilderStore(MrBuilder *builder, MrArray array,
                    const MrValue *subscripts, size_t count, MrValue value);
/* `element = op(element, value)` in one step; gives the element as it was. */
MrValue mrBuilderAtomic(MrBuilder *builder, MrArray array,
                        const MrValue *subscripts, size_t count, MrOp op,
                        MrValue value);
/* Stores `desired` if the element has the bits of `expected`; gives the element
 * as it was. */
MrValue mrBuilderCompareAndSwap(MrBuilder *builder, MrArray array,
                                const MrValue *subscripts, size_t count,
                                MrValue expected, MrValue desired);

/* Control flow. */

/* Iterations run in order. Gives the counter. */
MrValue mrBuilderBeginLoop(MrBuilder *builder, MrRange range);
void mrBuilderEndLoop(MrBuilder *builder);
/* Promises that the iterations are independent, atomics and reductions aside.
 * Fills `counters` with one for each range, outermost first. */
void mrBuilderBeginParallel(MrBuilder *builder, const MrRange *ranges,
                            size_t count, MrValue *counters);
void mrBuilderEndParallel(MrBuilder *builder);
void mrBuilderBeginIf(MrBuilder *builder, MrValue condition);
void mrBuilderBeginElse(MrBuilder *builder);
void mrBuilderEndIf(MrBuilder *builder);
/* The calls up to mrBuilderBeginDo compute the condition, before every
 * iteration. The body may use their values. */
void mrBuilderBeginWhile(MrBuilder *builder);
void mrBuilderBeginDo(MrBuilder *builder, MrValue condition);
void mrBuilderEndWhile(MrBuilder *builder);
/* `variable = op(variable, value)`. In a parallel loop, with a variable from
 * outside it, this is a reduction: the loop uses one op on that variable, and
 * does not read it. */
void mrBuilderReduce(MrBuilder *builder, MrArray variable, MrOp op,
                     MrValue value);
/* The same with a combiner of your own: the calls up to mrBuilderEndCombiner
 * make `combined` from the two `operands` that this fills. */
void mrBuilderBeginCombiner(MrBuilder *builder, MrArray variable, MrValue value,
                            MrValue operands[2]);
void mrBuilderEndCombiner(MrBuilder *builder, MrValue combined);

/* Hand-scheduled kernels. */

/* Gives an index. The axes are 0, 1 and 2. */
MrValue mrBuilderQuery(MrBuilder *builder, MrQuery query, int32_t axis);
/* A row-major array that the work-items of a group share. */
MrArray mrBuilderLocal(MrBuilder *builder, MrType type, const int64_t *sizes,
                       size_t rank);
/* Waits for the group or the sub-group, all of which must reach it. */
void mrBuilderBarrier(MrBuilder *builder, MrBarrier scope);
/* `value` as another work-item of the sub-group has it. */
MrValue mrBuilderShuffle(MrBuilder *builder, MrShuffle mode, MrValue value,
                         MrValue n);

#ifdef __cplusplus
}
#endif

#endif /* MULTIRAMP_C_BUILDER_H */
