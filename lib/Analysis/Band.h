// A band is a run of perfectly nested loops with fixed trip counts. Its loops
// are the ones that can change places, and can be the dimensions of a launch.

#ifndef MULTIRAMP_LIB_ANALYSIS_BAND_H
#define MULTIRAMP_LIB_ANALYSIS_BAND_H

#include "lib/Analysis/Nest.h"

namespace multiramp {

/// Outermost first.
using Band = llvm::SmallVector<mlir::scf::ForOp, 4>;

/// The longest band from `outermost` inwards. Each of its loops holds only
/// effect-free ops and then the next loop. It hands its carried values straight
/// to that loop, or reduces that loop's totals just as that loop reduces.
Band findBand(mlir::scf::ForOp outermost);

/// The same, up to the last loop that a schedule places. Empty unless it places
/// `outermost`.
Band findPlacedBand(mlir::scf::ForOp outermost);
/// The loops of `band` in the order of their schedules, with a launch
/// outermost.
Band scheduledOrder(const Band &band);

/// Whether the carried values of `band` allow its iterations to be dealt out.
/// Combiners without an identity need the whole band to be, as `isWhole` says.
bool canCombineInLaunch(const Band &band, bool isWhole);

/// An accumulation in memory that the iterations of a launch may share.
struct SharedAccumulation {
  NestUpdate found;
  /// Every iteration updates the same element and nothing else sees it, so a
  /// reduction can update it once. Otherwise the update becomes an atomic.
  bool isReduction;
};

/// Whether every device has an atomic for the accumulation `found` that gives
/// one result in any order.
bool isExactAsAtomic(NestUpdate found);

struct Independence {
  /// For each loop of the band, whether it carries no dependence wherever it is
  /// moved to. Any order of the band is legal that keeps that of the others.
  llvm::SmallVector<bool> loops;
  /// What this rests on, in the variables of the nest's analysis.
  RuntimeTest test;
  llvm::SmallVector<SharedAccumulation, 0> accumulations;

  size_t count() const { return llvm::count(loops, true); }
};

/// `band` begins at the root of `nest`. The two flags allow a result that rests
/// on a run-time test, and one that reorders accumulations.
Independence findIndependence(Nest &nest, const Band &band, bool mayTest,
                              bool mayAccumulate);

/// Whether `band` keeps its dependences in `order`, a permutation of it.
bool isLegalOrder(Nest &nest, const Band &band, const Band &order);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_BAND_H
