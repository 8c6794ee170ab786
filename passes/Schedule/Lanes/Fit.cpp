#include "passes/Schedule/Lanes/RegisterTile.h"

#include "lib/Analysis/Cost.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// A value of more registers than this only grows the code.
static constexpr int64_t maxRegistersInValue = 256;
/// In a long body the values share this many, so that code does not grow with
/// lanes times statements.
static constexpr int64_t maxRegistersInNest = 32768;
/// An atomic is emitted once for each lane.
static constexpr int64_t maxAtomicLanes = 64;
/// Each row that lies at run-time strides along three dimensions or more needs
/// its own address, and the remainder loops of those dimensions multiply.
static constexpr int64_t maxScatteredRows = 8;
/// The copies of one scratch array must fit on a worker thread's stack.
static constexpr int64_t maxScratchBytes = 64 << 10;

static constexpr StringLiteral toBoundCode = "to bound the code";

/// Halves one of `axes`. Two registers along the last one, and the rest along
/// the others, make the most use of each load. False if only one lane is left.
static bool narrowOne(ArrayRef<TileLoop *> axes, int64_t registerLanes,
                      StringRef reason) {
  if (countLanes(axes) == 1)
    return false;
  TileLoop *dense = axes.back(), *chosen = dense;
  if (dense->getLanes() <= 2 * registerLanes)
    for (TileLoop *other : axes.drop_back())
      if (other->getLanes() > (chosen == dense ? 1 : chosen->getLanes()))
        chosen = other;
  Schedule &schedule = chosen->schedule;
  schedule.interleave = 1;
  int64_t half = llvm::divideCeilSigned(schedule.lanes, 2);
  bool keepsRegisters = chosen == dense && schedule.lanes > registerLanes;
  schedule.lanes = keepsRegisters ? llvm::alignTo(half, registerLanes) : half;
  schedule.narrowed = reason;
  return true;
}

/// A quarter of the registers is left for the operands of the accumulators.
static void fitAccumulators(RegisterTile &tile, const NestLoop &loop) {
  const Machine &machine = tile.machine;
  SmallVector<CarriedVector> carried = tile.carriedBy(loop);
  while (true) {
    int64_t total = 0, largest = 1, bits = 0;
    TileLoops widest;
    for (const CarriedVector &value : carried) {
      TileLoop *own = tile.vectorLoopAt(loop.place);
      TileLoops axes =
          tile.axesAround(loop.place, value.dims | (own ? own->dim : 0));
      // Partial sums stay apart only along the dense dimension.
      if (own && own != axes.back())
        llvm::erase(axes, own);
      int64_t needed =
          machine.registersFor(countLanes(axes), bitsOf(value.element));
      total += needed;
      if (needed > largest)
        std::tie(largest, bits, widest) =
            std::tuple(needed, bitsOf(value.element), axes);
    }
    if (total <= machine.vectorRegisters * 3 / 4 || widest.empty() ||
        !narrowOne(widest, machine.lanesInRegister(bits),
                   "to fit the registers"))
      return;
  }
}

static void fitValue(RegisterTile &tile, Operation *op, DimSet dims,
                     Type element, int64_t share) {
  if (dims == 0 || !isElementType(element))
    return;
  TileLoops axes = tile.axesAround(op, dims);
  int64_t bits = element.isIndex() ? 8 : bitsOf(element);
  while (tile.machine.registersFor(countLanes(axes), bits) > share &&
         narrowOne(axes, tile.machine.lanesInRegister(bits), toBoundCode)) {
  }
}

static void fitScratch(RegisterTile &tile, memref::AllocaOp scratch) {
  MemRefType type = scratch.getType();
  if (!isElementType(type.getElementType()))
    return;
  int64_t bits = bitsOf(type.getElementType());
  // A size that is not known is taken to be a modest one.
  double bytes = bits / 8.0;
  for (int64_t size : type.getShape())
    bytes *= ShapedType::isDynamic(size) ? 256 : size;
  TileLoops axes = tile.axesAround(scratch);
  while (
      bytes * countLanes(axes) > maxScratchBytes &&
      narrowOne(axes, tile.machine.lanesInRegister(bits), "to fit the stack")) {
  }
}

static void fitRows(RegisterTile &tile, const MemoryAccess &access) {
  TileLoops axes = tile.axesAround(tile.parentOf(access));
  if (axes.size() < 3)
    return;
  bool isLinear = access.address.linear(tile.nest.getAnalysis()).isValid();
  llvm::erase_if(axes, [&](TileLoop *loop) {
    Stride stride = tile.nest.strideOf(access, loop->loop->op);
    return isLinear && (!stride.exact || stride.asConstant());
  });
  for (ArrayRef<TileLoop *> rest = axes;
       rest.size() >= 3 && countLanes(rest) > maxScatteredRows;) {
    narrowOne(rest.take_front(), 1, toBoundCode);
    if (!rest.front()->isVector())
      rest.consume_front();
  }
}

/// An access is emitted once for each run of neighbouring elements, so it gets
/// as many runs as a value gets registers.
static void fitRuns(RegisterTile &tile, const MemoryAccess &access,
                    int64_t share) {
  int64_t maxRuns = std::max<int64_t>(share, 16);
  TileLoops axes =
      tile.axesAround(access.op, tile.variation.ofSubscripts(access.op));
  if (countLanes(axes) <= maxRuns)
    return;
  llvm::erase_if(axes, [&](TileLoop *loop) {
    return densityAlong(tile, access, *loop) > 0;
  });
  while (countLanes(axes) > maxRuns)
    narrowOne(axes, tile.machine.lanesInRegister(32), toBoundCode);
}

/// The registers that one value of the nest may fill.
static int64_t shareRegisters(Operation *root) {
  int64_t weight = 2;
  walkNest(root, [&](Operation *op) { weight += estimateExpansion(op); });
  return std::clamp<int64_t>(maxRegistersInNest / weight, 2,
                             maxRegistersInValue);
}

static void fitOp(RegisterTile &tile, Operation *op, int64_t share) {
  auto atomic = dyn_cast<memref::AtomicRMWOp>(op);
  if (const NestLoop *loop = tile.nest.loopAt(op)) {
    if (tile.machine.vectorRegisters > 0)
      fitAccumulators(tile, *loop);
    for (const CarriedVector &value : tile.carriedBy(*loop))
      fitValue(tile, op, ~DimSet{0}, value.element, share);
  } else if (auto scratch = dyn_cast<memref::AllocaOp>(op)) {
    fitScratch(tile, scratch);
  } else if (atomic && !accumulatingKindOf(atomic)) {
    TileLoops axes = tile.axesAround(op);
    while (countLanes(axes) > maxAtomicLanes)
      narrowOne(axes, 1, toBoundCode);
  } else if (atomic || isa<memref::StoreOp>(op)) {
    fitValue(tile, op, ~DimSet{0}, op->getOperand(0).getType(), share);
  }
  for (Value result : op->getResults())
    fitValue(tile, op, tile.variation.of(result), result.getType(), share);
}

/// Where loads are dense, a remainder loop is one register wide and masked.
/// Along a dimension that only repeats rows, it goes row by row with no mask.
static int64_t chooseRemainder(RegisterTile &tile, const TileLoop &loop) {
  Operation *place = loop.loop->place;
  bool repeatsRows = llvm::any_of(tile.loops, [&](const TileLoop &other) {
    return other.denseBits != 0 && (other.loop->place->isAncestor(place) ||
                                    place->isAncestor(other.loop->place));
  });
  if (loop.denseBits == 0 && repeatsRows)
    return 1;
  int64_t bits = loop.denseBits ? loop.denseBits : 32;
  // One register of sums would wait for itself, as long as several do.
  bool isBoundByLatency =
      loop.schedule.chosen && tile.loops.size() == 1 &&
      tile.machine.hasFastMaskedStores &&
      llvm::any_of(tile.nest.getLoops(), [&](const NestLoop &inner) {
        return place->isProperAncestor(inner.place) &&
               !tile.carriedBy(inner).empty();
      });
  int64_t registers =
      isBoundByLatency && llvm::isPowerOf2_64(loop.schedule.lanes)
          ? tile.machine.fmaLatency
          : 1;
  return std::min(loop.schedule.lanes,
                  registers * tile.machine.lanesInRegister(bits));
}

void schedule::fitTile(RegisterTile &tile) {
  Operation *root = tile.nest.getRoot();
  for (const MemoryAccess &access : tile.accesses)
    fitRows(tile, access);
  int64_t share = shareRegisters(root);
  fitOp(tile, root, share);
  walkNest(root, [&](Operation *op) { fitOp(tile, op, share); });
  for (const MemoryAccess &access : tile.accesses)
    fitRuns(tile, access, share);
  for (TileLoop &loop : tile.loops)
    loop.schedule.remainder = chooseRemainder(tile, loop);
}
