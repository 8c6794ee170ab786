// LLVM is not asked to unroll, which is slow and knows nothing of register
// tiles. These are the cases in which unrolling pays.

#include "passes/Schedule/Lanes/RegisterTile.h"

#include "lib/IR/Elements.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// The most instructions that unrolling and interleaving may produce.
static constexpr int64_t maxUnrolled = 128, maxInterleaved = 24;
/// Below this many instructions in an iteration, loop overhead dominates.
static constexpr int64_t minInIteration = 8;
static constexpr int64_t maxUnrolledTrips = 16;
/// The most registers that interleaving gives one value.
static constexpr int64_t maxRegistersInOp = 4;

/// Of one iteration or full tile of `loop`, or nothing if a loop stays in it.
static std::optional<int64_t> countInstructions(RegisterTile &tile,
                                                const NestLoop &loop) {
  Nest &nest = tile.nest;
  auto staysLoop = [&](Operation *op) {
    return op != loop.place && isa<LoopLikeOpInterface>(op) &&
           !tile.unrolled.contains(nest.loopAt(op));
  };
  if (contains(loop.place, staysLoop))
    return std::nullopt;
  return nest.countInstructions(loop, [&](Operation *op, Value value) {
    int64_t copies = std::max<int64_t>(
        tile.countRegisters(op, tile.variation.of(op->getOperands()),
                            value.getType()),
        1);
    for (Operation *around = op->getParentOp(); around != loop.place;
         around = around->getParentOp())
      copies *= std::max<int64_t>(tile.unrolled.lookup(nest.loopAt(around)), 1);
    return copies;
  });
}

/// A task takes part of each dimension of its launch, unless all are constant.
static bool keepsTripCount(Nest &nest, const NestLoop &loop) {
  return !isLaunch(loop.op) ||
         llvm::all_of(nest.getLoops(), [](const NestLoop &other) {
           return !isLaunch(other.op) || other.trips.min == other.trips.max;
         });
}

void schedule::unrollShortLoops(RegisterTile &tile) {
  for (const NestLoop &loop : llvm::reverse(tile.nest.getLoops())) {
    int64_t trips = loop.trips.max;
    if (loop.trips.min != trips || trips < 1 || trips > maxUnrolledTrips ||
        tile.vectorLoopAt(loop.place) || tile.loopsAround(loop.place).empty() ||
        !keepsTripCount(tile.nest, loop))
      continue;
    std::optional<int64_t> each = countInstructions(tile, loop);
    if (each && std::max<int64_t>(*each, 1) * trips <= maxUnrolled)
      tile.unrolled[&loop] = trips;
  }
}

/// Whether `own` is the outer dimension of a transposing tile that takes from
/// each row half of what a cache miss fetches. The other half would be evicted
/// before the next tile along `own` came for it.
static bool readsHalfOfFetch(RegisterTile &tile, const TileLoop &own) {
  constexpr int64_t maxRegistersInTile = 64;
  bool transposes =
      2 * own.getLanes() * own.denseBits == 8 * tile.machine.fetchBytes &&
      tile.carriedBy(*own.loop).empty();
  walkNest(own.loop->place, [&](Operation *op) {
    if (isa<LoopLikeOpInterface>(op))
      transposes &= tile.vectorLoopAt(op) &&
                    tile.carriedBy(*tile.nest.loopAt(op)).empty();
  });
  for (const MemoryAccess &access : tile.accesses) {
    if (!own.loop->place->isAncestor(access.op))
      continue;
    DimSet dims = tile.variation.ofSubscripts(access.op);
    transposes &=
        (dims & own.dim) && llvm::popcount(dims) == 2 && !access.commutesAs &&
        2 * tile.countRegisters(access.op, dims, access.getElementType()) <=
            maxRegistersInTile;
  }
  return transposes;
}

/// A wider tile must not leave more to the remainder loop than a long loop
/// makes up for, unless that remainder needs no mask.
static bool suitsTripCount(const TileLoop &own, int64_t lanes) {
  Interval trips = own.loop->trips;
  if (trips.max / 8 >= lanes)
    return true;
  return trips.min == trips.max &&
         (trips.max % lanes == 0 ||
          (trips.max > 2 * lanes && trips.max % own.schedule.remainder == 0));
}

/// How many tiles of `own` are best run as one, dependences aside.
static int64_t chooseInterleaving(RegisterTile &tile, const TileLoop &own) {
  const Machine &machine = tile.machine;
  scf::ForOp place = own.loop->place;
  int64_t lanes = own.schedule.lanes;
  if (own.denseBits == 0 || own.isWhole() || lanes != own.requested)
    return 1;

  // Where the trip count differs between lanes, every access is masked, and may
  // become a branch for each lane.
  if (tile.variation.of(ValueRange(own.loop->op.getUpperBound())) != 0)
    return 1;

  bool isLast = tile.axesAround(place).back() == &own, mayWiden = true;
  int64_t widestBits = own.denseBits;
  walkNest(place, [&](Operation *op) {
    TileLoop *inner = tile.vectorLoopAt(op);
    isLast &= !inner || inner->schedule.axis < own.schedule.axis;
    // Scratch memory and idle lanes would both grow with the tile.
    mayWiden &= !isa<memref::AllocOp, memref::AllocaOp, scf::WhileOp>(op);
    for (Value result : op->getResults())
      if (isElementType(result.getType()) && !result.getType().isIndex())
        widestBits = std::max(widestBits, bitsOf(result.getType()));
  });
  // The search leaves a register of stores partly empty only for a dependence
  // or a short loop.
  if (!mayWiden ||
      (own.schedule.chosen && isLast && containsOp<memref::StoreOp>(place) &&
       lanes * widestBits < machine.vectorBits))
    return 1;
  if (!isLast)
    return suitsTripCount(own, 2 * lanes) && readsHalfOfFetch(tile, own) ? 2
                                                                         : 1;

  int64_t accumulators = 0;
  for (const CarriedVector &value : tile.carriedBy(*own.loop))
    if (value.isAccumulator)
      accumulators +=
          tile.countRegisters(place, value.dims | own.dim, value.element);
  std::optional<int64_t> instructions = countInstructions(tile, *own.loop);
  int64_t factor = 1;
  auto gains = [&] {
    if (factor * lanes * own.denseBits < machine.vectorBits)
      return true;
    if (!instructions)
      return false;
    if (accumulators == 0)
      return factor * *instructions < minInIteration;
    return factor * accumulators < machine.fmaLatency &&
           2 * factor * *instructions <= maxInterleaved;
  };
  // The accumulators of an inner loop have been fitted, so around such a loop
  // no value may take more registers than before.
  int64_t maxRegisters = instructions ? maxRegistersInOp : 1;
  while (gains() && suitsTripCount(own, 2 * factor * lanes) &&
         machine.registersFor(2 * factor * lanes, widestBits) <= maxRegisters)
    factor *= 2;
  return factor;
}

void schedule::interleaveTiles(RegisterTile &tile) {
  for (TileLoop &loop : llvm::reverse(tile.loops))
    if (tile.machine.interleaves && loop.isVector())
      loop.schedule.interleave = chooseInterleaving(tile, loop);
}
