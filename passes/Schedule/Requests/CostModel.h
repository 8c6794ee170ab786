// Estimates the cycles that a nest takes with a given register tile. An
// iteration takes as long as the busiest of its arithmetic units, its load and
// store ports, and the latency of what it carries.

#ifndef MULTIRAMP_PASSES_SCHEDULE_REQUESTS_COSTMODEL_H
#define MULTIRAMP_PASSES_SCHEDULE_REQUESTS_COSTMODEL_H

#include "lib/Analysis/Nest.h"
#include "lib/Analysis/Variation.h"
#include "lib/Machine/Machine.h"

#include <deque>

namespace multiramp::schedule {

struct ModelLoop;

/// Lanes along one loop, and rows of them along another. The default is scalar.
struct Tile {
  const ModelLoop *columns = nullptr;
  int64_t lanes = 1;
  const ModelLoop *rows = nullptr;
  int64_t rowCount = 1;
  /// The loads that the rows share may be packed, and so are dense.
  bool mayPack = false;
  /// The loop just outside the rows, if their loads overlap along it too.
  const ModelLoop *planes = nullptr;
  int64_t planeCount = 1;
};

/// An op, or a value that a loop carries.
struct Work {
  enum class Kind { Integer, Float, Divide, LaneByLane, Load, Store, Carried };

  Kind kind;
  /// Bit k is set if it varies with the loop at depth k.
  DimSet dims;
  int64_t bits;
  /// How many instructions it is. For a carried value, their latency.
  double count = 1;
  /// Of an access, along each loop around it.
  llvm::SmallVector<Stride, 4> strides = {};
  /// Of a load: another load has its address, one iteration on along these.
  DimSet overlaps = 0;
  /// Of an access: each iteration of the nest takes it to data that the nest
  /// has not seen, and that are not scratch memory.
  bool streams = false;
  /// It combines into memory, so lanes with one address are reduced first.
  bool accumulates = false;
  /// Of a load: it reads a global, which is packed while compiling if at all.
  bool isConstant = false;
};

struct ModelLoop {
  const NestLoop *loop;
  const ModelLoop *parent;
  unsigned depth;
  llvm::SmallVector<const ModelLoop *, 2> children = {};
  /// What is not inside a child.
  llvm::SmallVector<Work, 0> work = {};
  double trips = 0;
  /// Whether `trips` is known, or at least very likely.
  bool isExact = false;
  /// Its counter is added to another in a subscript, as a filter's is.
  bool isWindow = false;
  /// The loops that its trip count varies with.
  DimSet tripDims = 0;

  bool isFixedWindow() const {
    return isWindow && loop->trips.min == loop->trips.max;
  }
  DimSet bit() const { return DimSet{1} << depth; }
  mlir::scf::ForOp op() const { return loop->op; }
};

/// Whether the next iteration of `window` loads what the next one of `along`
/// does.
inline bool slidesAlong(const Work &work, const ModelLoop &window,
                        const ModelLoop &along) {
  if (work.strides.size() <= window.depth || along.depth >= window.depth)
    return false;
  const Stride &stride = work.strides[window.depth];
  return stride.moves() && stride.exact &&
         stride.exact == work.strides[along.depth].exact;
}

struct Estimate {
  double cycles = 0;
  /// In the costliest innermost loop: the cycles of one iteration by each
  /// limit.
  double issue = 0, latency = 0, memory = 0;
  /// The cycles of that loop.
  double weight = 0;
  /// Some load is taken to be packed.
  bool packs = false;
};

class CostModel {
public:
  /// The most loops around one op.
  static constexpr unsigned maxDepth = 31;

  CostModel(Nest &nest, const Machine &machine);

  /// Null if the nest is too deep.
  const ModelLoop *getRoot() const {
    return loops.empty() ? nullptr : &loops.front();
  }
  const ModelLoop *find(mlir::Operation *op) const { return byOp.lookup(op); }
  /// The loops whose lanes some op in them has no vector form for.
  bool hasUnsupportedOp(const ModelLoop &loop) const {
    return unsupported.contains(&loop);
  }

  /// The lanes along `loop` that fill a register with its narrowest element.
  int64_t lanesInRegister(const ModelLoop &loop) const;
  /// For one run of `root`, which is or holds the loops of `tile`. Infinite if
  /// the tile does not fit the registers.
  Estimate estimate(const ModelLoop &root, const Tile &tile) const;

private:
  void guessTrips(ModelLoop &loop);
  void addAccess(const MemoryAccess &access);
  void addOp(mlir::Operation *op);
  void findOverlaps(ModelLoop &loop,
                    llvm::ArrayRef<const MemoryAccess *> loads);
  ModelLoop *loopAround(mlir::Operation *op) const;

  Nest &nest;
  const Machine &machine;
  Variation variation;
  std::deque<ModelLoop> loops;
  llvm::DenseMap<mlir::Operation *, ModelLoop *> byOp;
  llvm::DenseSet<const ModelLoop *> unsupported;
  /// The arithmetic of the subscripts that are computed for each lane.
  llvm::DenseSet<mlir::Value> behindGathers;
};

} // namespace multiramp::schedule

#endif // MULTIRAMP_PASSES_SCHEDULE_REQUESTS_COSTMODEL_H
