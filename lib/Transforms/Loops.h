// Rewrites of loops that several passes need. Each keeps the loops' attributes.

#ifndef MULTIRAMP_LIB_TRANSFORMS_LOOPS_H
#define MULTIRAMP_LIB_TRANSFORMS_LOOPS_H

#include "lib/Analysis/Band.h"

#include "mlir/IR/PatternMatch.h"

namespace multiramp {

/// Wraps `op` in a region of its own, which outlives any replacement of `op`.
mlir::scf::ExecuteRegionOp wrapInScope(mlir::Operation *op);
/// Replaces `op` by the one block of its first region.
void inlineRegion(mlir::Operation *op);

/// Moves each op under `scope` that is safe to speculate out of the loops in
/// which it is invariant, and out of `scope` if it can.
void hoistInvariants(mlir::Operation *scope);

/// Leaves nothing but the next loop in each outer loop of `band`, with the
/// carried values handed straight to it.
void makePerfect(const Band &band);

/// Exchanges two loops of a perfect band. Carried values stay in their places.
void interchange(mlir::scf::ForOp first, mlir::scf::ForOp second);

/// Puts the loops of the perfect `band` in `order`. The loops move, and the ops
/// of `band` stay in their places.
void permute(const Band &band, const Band &order);

/// Versions `loop` on a run-time test. Where `condition` is false, a scalar
/// copy runs in order.
void addSerialFallback(mlir::scf::ForOp loop, mlir::Value condition);

/// Makes `loop` run the `trips` iterations from `first` on. It still counts
/// from 0.
void restrictLoop(mlir::scf::ForOp loop, mlir::Value first, mlir::Value trips);

/// Gives the loop that replaces `loop`, with `starts` as more carried values.
mlir::scf::ForOp addCarriedValues(mlir::RewriterBase &rewriter,
                                  mlir::scf::ForOp loop,
                                  mlir::ValueRange starts,
                                  const mlir::NewYieldValuesFn &yield);

/// Drops the carried values that `loop` only passes on. Fails if there is none.
/// Upstream's pattern for this comes only with others that dissolve loops.
mlir::LogicalResult dropUnchangedValues(mlir::scf::ForOp loop,
                                        mlir::RewriterBase &rewriter);

/// Runs `op`, a load or a store, only if all of `tripCounts` are positive, and
/// gives the op that then stands in its place.
mlir::Operation *guardByTripCounts(mlir::Operation *op,
                                   llvm::ArrayRef<mlir::Value> tripCounts);

/// Replaces `copy`, whose memrefs are ranked, by loops, and returns them
/// outermost first.
llvm::SmallVector<mlir::scf::ForOp> expandCopy(mlir::memref::CopyOp copy,
                                               mlir::RewriterBase &rewriter);

} // namespace multiramp

#endif // MULTIRAMP_LIB_TRANSFORMS_LOOPS_H
