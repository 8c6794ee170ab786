// What the scheduler has chosen for one loop in normal form. It is stored on
// the loop, so it follows the loop through cloning and outlining:
//
//   scf.for ... {...} {mr.schedule = {launch, order = 1, grain = 64, lanes =
//   16}}
//
// A loop has up to three parts. From the outside in, its iterations are dealt
// out to threads or work-items, run serially or unrolled, and run as lanes.
// Each pass proves the part that it applies, and ignores one that it cannot
// prove. So a bad schedule costs speed, and never a result.

#ifndef MULTIRAMP_LIB_IR_SCHEDULE_H
#define MULTIRAMP_LIB_IR_SCHEDULE_H

#include "mlir/IR/Operation.h"

namespace multiramp {

inline constexpr llvm::StringLiteral scheduleAttrName = "mr.schedule";

struct Schedule {
  // Applied by transform-loops.

  /// The loop's position in its perfect nest, from the outside; -1 to stay.
  int64_t order = -1;
  /// The loop is a dimension of a launch, and so goes outside the serial ones.
  bool launch = false;
  /// The launch may rest on a run-time test, with a serial copy as fallback.
  bool tested = false;
  /// The launch may turn accumulations in memory into reductions and atomics.
  bool accumulates = false;

  // Applied by plan-launches.

  /// A work-item takes this many iterations, and a task a multiple of them.
  int64_t grain = 1;
  /// How many scalar ops a thread is expected to get through in a cycle.
  int64_t opsPerCycle = 1;
  /// Neighbouring rows touch the same memory, so a group should cover several.
  bool sharesRows = false;

  // Applied by vectorize-loops.

  /// Inside a register tile, the loop is unrolled completely.
  bool unrolled = false;
  /// The loop's extent in a register tile; 0 if that is not chosen yet.
  int64_t lanes = 0;
  /// How many register tiles run as one.
  int64_t interleave = 1;
  /// The lanes of the remainder loop; 0 for as many as a tile has.
  int64_t remainder = 0;
  /// The loop with the greatest axis is the last dimension of the vectors.
  int64_t axis = 0;
  /// Register tiles are parallelograms, whose rows update the same elements.
  bool sheared = false;
  /// For the remark, why there are fewer lanes than were requested.
  llvm::StringRef narrowed = {};

  /// The default, for a loop that has none.
  static Schedule of(mlir::Operation *loop);
  void attachTo(mlir::Operation *loop) const;

  /// What is left for vectorize-loops, once the loop has its place.
  Schedule withoutLaunch() const;

  bool operator==(const Schedule &) const = default;
};

inline bool isLaunch(mlir::Operation *loop) {
  return Schedule::of(loop).launch;
}

/// Whether the schedule of `loop` says where in its nest it runs.
inline bool isPlaced(mlir::Operation *loop) {
  Schedule schedule = Schedule::of(loop);
  return schedule.launch || schedule.order >= 0;
}

/// Whether `loop` has a request, or a schedule that gives it lanes.
bool wantsLanes(mlir::Operation *loop);

/// Like a request, the schedule of a parallel loop is a list with one entry for
/// each induction variable.
mlir::LogicalResult verifySchedule(mlir::Operation *op);

} // namespace multiramp

#endif // MULTIRAMP_LIB_IR_SCHEDULE_H
