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
  // Applied by transform-loops, to the nest that begins at this loop.

  /// The function is versioned on whether its arguments overlap.
  bool distinct = false;
  /// Each statement of the loop gets a copy of the loop.
  bool distributed = false;
  /// So many outer loops are merged with those of the nest before.
  int64_t merged = 0;
  /// The nest's one store is computed wherever it is loaded.
  bool inlined = false;
  /// So many nests, of which this is the last, run together tile by tile.
  int64_t stages = 0;
  /// The loop counts the steps of a stencil, which a wavefront of about this
  /// many bytes passes through.
  int64_t wavefrontBytes = 0;
  /// The nest is blocked and packed as the schedules of its loops say.
  bool blocked = false;
  /// The nest gets a version for the `likely` trip counts of its loops.
  bool specialized = false;
  /// The iterations of this loop in which a clamp acts get loops of their own.
  bool peeled = false;
  /// The short loop inside this one runs on through all of this one's points.
  bool flattened = false;
  /// The loop's accumulations go to at most so many private copies, each for
  /// at least `grain` iterations.
  int64_t copies = 0;

  // Applied by transform-loops, to this loop.

  /// The iterations in a tile of fused nests, or in a block; 0 for all of them.
  int64_t block = 0;
  /// A block is the multiple of `block` whose data take about this many bytes.
  int64_t blockBytes = 0;
  /// The operands that move along this loop are packed in panels of this width.
  int64_t panel = 0;
  /// In a nest that packs, the same for the operands that move along this loop
  /// and not along that one.
  int64_t rowPanel = 0;
  /// Packing pays from so many iterations of this loop, and so many uses of
  /// each element; or else from an operand of `leastBytes`, if that is set.
  int64_t leastTrips = 0, leastReuse = 0, leastBytes = 0;
  /// The trip count that the loop probably has: in a blocked nest, where it is
  /// too small to be packed.
  int64_t likely = 0;

  /// The loop's position in its perfect nest, from the outside; -1 to stay.
  int64_t order = -1;
  /// The loop is a dimension of a launch, and so goes outside the serial ones.
  bool launch = false;
  /// The launch may rest on a run-time test, with a serial copy as fallback.
  bool tested = false;
  /// The launch may turn accumulations in memory into reductions and atomics.
  bool accumulates = false;
  /// The elements that the launch's inner loops update stay in registers.
  bool holds = false;

  // Left by transform-loops, for the scheduler's next step.

  /// The loop is to be no launch: it is a fallback, or it runs over blocks
  /// whose threads share what each has packed.
  bool serial = false;
  /// The nest is the version for short loops.
  bool small = false;
  /// For the remark, what bounds the loop's speed or keeps it scalar.
  llvm::StringRef note = {};

  // Applied by plan-launches.

  /// A work-item takes this many iterations, and a task a multiple of them.
  int64_t grain = 1;
  /// How many scalar ops a thread is expected to get through in a cycle.
  int64_t opsPerCycle = 1;
  /// Neighbouring rows touch the same memory, so a group should cover several.
  bool sharesRows = false;
  /// The work-items of a team share the loop's iterations, `grain` at a time.
  bool shared = false;
  /// The work-items that run each point of the launch together; 0 to choose by
  /// the shape.
  int64_t team = 0;
  /// Neighbouring work-items belong to neighbouring points, not to one team.
  bool alternates = false;
  /// The loop's extent in a group's tile, whose operands are staged in local
  /// memory.
  int64_t tile = 0;
  /// With fewer points than this along a side, the launch runs without tiles.
  int64_t leastSide = 0;
  /// The products that the loop sums go to a matrix unit.
  bool matrixUnit = false;
  /// If the launch has few points, the loop is cut into slices of at least this
  /// many iterations, which run in different groups.
  int64_t slice = 0;

  // Applied by vectorize-loops.

  /// The loop's request is the scheduler's own, and so no promise to the user.
  bool chosen = false;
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

/// Changes some fields of the schedule of `loop`.
inline void editSchedule(mlir::Operation *loop,
                         llvm::function_ref<void(Schedule &)> edit) {
  Schedule schedule = Schedule::of(loop);
  edit(schedule);
  schedule.attachTo(loop);
}

/// Whether the user gave `loop` a request.
bool hasUsersRequest(mlir::Operation *loop);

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
