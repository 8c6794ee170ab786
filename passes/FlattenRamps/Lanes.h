// Lanes of n-D vectors, and how they are cut into registers.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_LANES_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_LANES_H

#include "lib/Machine/Machine.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace multiramp::flatten {

/// A row-major position in a vector. A scalar has the one lane 0.
using Lane = int;
using Lanes = llvm::SmallVector<Lane, 16>;

/// Marks a position that no lane fills.
constexpr Lane hole = -1;

/// One lane of one value. Without a value, it is a hole.
struct LaneRef {
  mlir::Value value;
  Lane lane = 0;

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

LaneRefs refsTo(mlir::Value value, llvm::ArrayRef<Lane> lanes);
LaneRefs refsTo(mlir::Value value);

/// The lanes of `refs` if all are of one value, and otherwise none.
Lanes lanesOfOneValue(llvm::ArrayRef<LaneRef> refs);

/// Fills each hole with a neighbouring lane, of which there must be one.
Lanes fillHoles(llvm::ArrayRef<Lane> lanes);

/// How far the lane moves with one step along each dimension.
Lanes laneSteps(llvm::ArrayRef<int64_t> shape);

/// `first + Σ c[k] * steps[k]` for each coordinate `c`, in row-major order.
Lanes enumerateLanes(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<Lane> steps,
                     Lane first = 0);

/// All lanes, with dimension `dense` moved innermost.
Lanes lanesAlong(llvm::ArrayRef<int64_t> shape, int dense);

/// Cuts `lanesAlong(shape, dense)` into pieces of at most `width` lanes. A row
/// that fills more than half a piece shares none with other rows.
llvm::SmallVector<Lanes> cutIntoPieces(llvm::ArrayRef<int64_t> shape, int dense,
                                       int width);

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
