// Lanes of n-D vectors, and how they are cut into pieces. A piece is a 1-D
// vector, usually of one register, or a scalar if it has one lane.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_LANES_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_LANES_H

#include "lib/Machine/Machine.h"
#include "lib/Ramp/Shape.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace multiramp::flatten {

/// Marks a position of a shuffle or a piece whose value does not matter.
constexpr LaneId hole = -1;

/// One lane of one value. Without a value, it is a hole.
struct LaneRef {
  mlir::Value value;
  LaneId lane = 0;

  bool operator==(const LaneRef &) const = default;
};
using LaneRefs = llvm::SmallVector<LaneRef, 8>;

/// Whether `type` is a vector that the pass cuts up. Scalable ones are not.
bool hasLanes(mlir::Type type);
int laneCount(mlir::Type type);
llvm::ArrayRef<int64_t> shapeOf(mlir::Type type);

/// The bits that one lane of `type` takes in a register.
int laneBits(mlir::Type type);

/// The type of `count` lanes of the elements of `type`: a scalar for one.
mlir::Type pieceType(mlir::Type type, size_t count);

LaneRefs refsTo(mlir::Value value, llvm::ArrayRef<LaneId> lanes);
LaneRefs refsTo(mlir::Value value);

/// The lanes of `refs` if all are of one value, and otherwise none.
LaneList lanesOfOneValue(llvm::ArrayRef<LaneRef> refs);

/// Fills each hole with a neighbouring lane, of which there must be one.
LaneList fillHoles(llvm::ArrayRef<LaneId> lanes);

/// All lanes, with dimension `dense` moved innermost.
LaneList lanesAlong(llvm::ArrayRef<int64_t> shape, int dense);

/// Cuts `lanesAlong(shape, dense)` into pieces of at most `width` lanes. A row
/// that fills more than half a piece shares none with other rows.
llvm::SmallVector<LaneList> cutIntoPieces(llvm::ArrayRef<int64_t> shape,
                                          int dense, int width);

/// Consecutive parts of `items`, each of `width` but perhaps the last.
template <typename T>
llvm::SmallVector<llvm::ArrayRef<T>> chunksOf(llvm::ArrayRef<T> items,
                                              size_t width) {
  llvm::SmallVector<llvm::ArrayRef<T>> chunks;
  for (size_t at = 0; at < items.size(); at += width)
    chunks.push_back(items.drop_front(at).take_front(width));
  return chunks;
}

// How many lanes of `type` suit the machine. Each count is a power of two.

/// Those that fill one register.
int registerLanes(const Machine &machine, mlir::Type type);
/// The most that one op may take.
int widestLanes(const Machine &machine, mlir::Type type);
/// Those in 128 bits, within which shuffles are cheapest.
int blockLanes(const Machine &machine, mlir::Type type);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_LANES_H
