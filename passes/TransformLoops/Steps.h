// What transform-loops can do. Each step takes the loop whose schedule asks for
// it, and does nothing unless it can prove itself right.

#ifndef MULTIRAMP_PASSES_TRANSFORMLOOPS_STEPS_H
#define MULTIRAMP_PASSES_TRANSFORMLOOPS_STEPS_H

#include "lib/Analysis/Blocking.h"
#include "lib/IR/Schedule.h"

namespace multiramp::transform {

// Versions.cpp

/// Versions the function of `loop` on whether its arguments overlap.
void assumeDistinctArguments(mlir::scf::ForOp loop);
/// Versions the nest at `root` on the likely trip counts of its loops.
void specializeTrips(mlir::scf::ForOp root);

// Order

void distribute(mlir::scf::ForOp root);
void flattenChannels(mlir::scf::ForOp points);
void holdUpdates(mlir::scf::ForOp root);
void peelBorders(mlir::scf::ForOp loop);
/// Interchanges the placed loops under `root`, and proves their launches.
void placeLoops(mlir::Operation *root);

// Stages

void mergeWithPrevious(mlir::scf::ForOp root, size_t depth);
void inlineProducer(mlir::scf::ForOp root);
void tileStages(mlir::scf::ForOp last, size_t count);
void buildWavefront(mlir::scf::ForOp steps, const Schedule &schedule);
/// Passes what `block` stores on to its later loads, and erases the stores and
/// temporaries that are then of no use.
void forwardElements(mlir::Block &block);

// Blocks

void blockNest(mlir::scf::ForOp root);
/// Copies `load` into panels of `width` iterations of `columns`, just before
/// `at`, and loads from those instead. Its subscripts vary with `loops`, which
/// are at or inside `at`, and none of the loops around it there is empty.
void packLoad(mlir::memref::LoadOp load, mlir::scf::ForOp at, const Band &loops,
              mlir::scf::ForOp columns, int64_t width);
/// Like `packLoad`, but once, into a new global. `loops` are all those of the
/// nest `root` that the subscripts vary with. False, and nothing is changed,
/// unless `load` reads a known box of a constant.
bool packConstant(mlir::memref::LoadOp load, mlir::scf::ForOp root,
                  const Band &loops, mlir::scf::ForOp columns, int64_t width);

void privatize(mlir::scf::ForOp root, const Schedule &schedule);

} // namespace multiramp::transform

#endif // MULTIRAMP_PASSES_TRANSFORMLOOPS_STEPS_H
