// The step of a contraction: from its operands' tiles in local memory onto the
// sums that each work-item has in registers.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_MULTIPLIER_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_MULTIPLIER_H

#include "lib/Analysis/Reuse.h"
#include "lib/Ramp/Distribution.h"
#include "passes/PlanLaunches/Distribute/Group.h"

namespace multiramp::plan {

/// The extents of a group's tile.
struct ProductShape {
  int64_t height, width, depth;
};

/// The tile of one operand in local memory.
struct OperandTile {
  StagedOperand operand;
  int64_t pitch;
  mlir::Value array = nullptr;
  Index base = 0;

  int64_t getSideStride() const { return operand.isDenseAlongSide ? 1 : pitch; }
  int64_t getDepthStride() const {
    return operand.isDenseAlongSide ? pitch : 1;
  }

  /// For each point of the group's tile, its operand's offset at depth 0.
  MultiRamp spreadOver(const ProductShape &shape) const {
    int64_t stride = getSideStride();
    return MultiRamp(0, {{operand.isOfColumns ? 0 : stride, shape.height},
                         {operand.isOfColumns ? stride : 0, shape.width}});
  }
};

/// For each value of the body, its element in each register.
using RegisterTiles = llvm::SmallVector<ValueList, 1>;

class Multiplier {
public:
  virtual ~Multiplier() = default;

  /// For the remark.
  virtual std::string describe() const = 0;

  /// The passes through the banks with which a step reads `tile`.
  virtual int64_t countPasses(const OperandTile &tile) const = 0;

  /// To and from the values that the loop over the steps carries.
  virtual ValueList pack(mlir::ImplicitLocOpBuilder &b,
                         const RegisterTiles &values) const = 0;
  virtual RegisterTiles unpack(mlir::ImplicitLocOpBuilder &b,
                               mlir::ValueRange carried) const = 0;

  struct Step {
    llvm::ArrayRef<OperandTile> operands;
    /// How much of the tiles' depth exists. The rest has zeros.
    Index depth;
    /// The contraction's invariants.
    const RegisterTiles &invariants;
  };
  virtual ValueList emit(Group &group, const Step &step,
                         mlir::ValueRange carried) const = 0;

  /// Of the sums over the group's tile. No digit moves along both sides.
  Distribution sums;
};

// These return null if the tile cannot be dealt out.

/// Each sum stays in one work-item, and takes its terms in order.
std::unique_ptr<Multiplier> createScalarMultiplier(const Contraction &product,
                                                   const ProductShape &shape,
                                                   const Machine &machine);

std::unique_ptr<Multiplier> createMatrixMultiplier(const Contraction &product,
                                                   const ProductShape &shape,
                                                   const Machine &machine);

/// Cuts a tile into `parts` blocks that are as square as possible, and gives
/// their height and width. Nothing if they would be smaller than `least`.
inline std::optional<std::pair<int64_t, int64_t>>
cutIntoBlocks(const ProductShape &shape, int64_t parts,
              std::pair<int64_t, int64_t> least) {
  int64_t height = shape.height, width = shape.width;
  for (; parts > 1 && height * width > 1; parts /= 2)
    (width > least.second && (width >= height || height <= least.first)
         ? width
         : height) /= 2;
  if (parts > 1 || height < least.first || width < least.second)
    return std::nullopt;
  return std::pair(height, width);
}

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_MULTIPLIER_H
