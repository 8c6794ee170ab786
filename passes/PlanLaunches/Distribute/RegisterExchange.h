// Moves values between a tile in registers and scalar code for its points.
//
// They pass through local memory, a few rows at a time. So the scalar code is
// emitted once and not for each register, and its accesses are wide and
// coalesced however the registers are laid out.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_REGISTEREXCHANGE_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_REGISTEREXCHANGE_H

#include "passes/PlanLaunches/Distribute/Multiplier.h"
#include "passes/PlanLaunches/Distribute/Tile.h"

namespace multiramp::plan {

class RegisterExchange {
public:
  /// For values of `types` in the distribution `sums`. It takes more rows at a
  /// time as long as they fit in `freeBytes`.
  RegisterExchange(const Machine &machine, const TileGrid &grid,
                   const Distribution &sums, mlir::TypeRange types,
                   int64_t freeBytes);

  int64_t countBytes() const;

  /// One for each type.
  ValueList allocate(Group &group) const;

  /// Computes one value for each of `arrays` at each point. Points outside the
  /// launch get zeros.
  RegisterTiles
  fill(Group &group, const TilePlace &place, mlir::ValueRange arrays,
       llvm::function_ref<ValueList(mlir::IRMapping &)> compute) const;

  /// Runs `use` at each point. Nothing has read `arrays` since the last
  /// barrier.
  void drain(
      Group &group, const TilePlace &place, mlir::ValueRange arrays,
      const RegisterTiles &values,
      llvm::function_ref<void(mlir::IRMapping &, mlir::ValueRange)> use) const;

private:
  /// The registers of one pass, and their offsets in the arrays.
  std::pair<llvm::SmallVector<int64_t>, llvm::SmallVector<int64_t>>
  listRegisters(int64_t pass) const;
  MultiRamp findItemOffsets(int64_t rowPitch) const;
  void emitPoints(Group &group, const TilePlace &place, const Index &pass,
                  TilePoint point, TilePoint missing = nullptr) const;

  const Machine &machine;
  const TileGrid &grid;
  llvm::SmallVector<mlir::Type> types;
  /// The row and the column of each sum.
  Distribution rows, columns;
  /// Only the digits that move down.
  MultiRamp itemRows, registerRows;
  /// A pass takes so many of a work-item's rows.
  int64_t rowsInPass = 1;
  int64_t passes = 0, pitch = 0, widestBytes = 0;
};

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_REGISTEREXCHANGE_H
