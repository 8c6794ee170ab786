// The cycles of a nest with a register tile. The figures are those of a core
// that starts two vector operations and two loads in a cycle.

#include "passes/Schedule/Requests/CostModel.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

static constexpr double integerCycles = 0.3, loadCycles = 0.6, storeCycles = 1,
                        shuffleCycles = 0.6;
/// To move one lane between memory and a vector.
static constexpr double gatherCycles = 1, scatterCycles = 1.5;
/// To pack a register of an operand, as it lies or transposed.
static constexpr double packCycles = 2, transposeCycles = 4;
/// To start on a row that the prefetchers do not expect.
static constexpr double missCycles = 2;
static constexpr double iterationCycles = 0.4, entryCycles = 3;
/// What one core streams through the caches, and the rows that it can stream at
/// once before they evict each other. A few rows hide each other's latency.
static constexpr double bytesInCycle = 16, maxStreams = 5;
/// What a byte from the second and the last cache costs, beside one from
/// memory.
static constexpr double shareOfSecondCache = 0.1, shareOfLastCache = 0.4;
/// The most instructions of a short loop that will be unrolled.
static constexpr double maxUnrolled = 128;
/// What the less busy kind of unit still adds, as a share of its time.
static constexpr double interference = 0.2;
/// The most lanes of a tile that has a gather, a scatter or a transpose.
static constexpr int64_t maxScatteredLanes = 64;
/// Registers for a machine that does not say.
static constexpr int64_t usualRegisters = 16;

namespace {
class Estimator {
public:
  Estimator(const Machine &machine, const Tile &tile, int64_t width)
      : machine(machine), tile(tile), width(width) {}

  /// `runs` is how often the loop is entered; the two sets have the bit of the
  /// tile's loop, from that loop inwards.
  void visit(const ModelLoop &loop, double runs, DimSet columns, DimSet rows) {
    columns |= &loop == tile.columns ? loop.bit() : 0;
    rows |= &loop == tile.rows || &loop == tile.planes ? loop.bit() : 0;
    double iterations = runs * countIterations(loop);
    // Lanes with trip counts of their own wait for the longest, under masks.
    if (loop.tripDims & (columns | rows) & ~loop.bit())
      iterations *= 3;

    Usage usage;
    for (const Work &work : loop.work)
      add(work, loop, columns, rows, usage);
    int64_t registers =
        machine.vectorRegisters > 0 ? machine.vectorRegisters : usualRegisters;
    if (tile.columns &&
        (usage.accumulators > registers * 3 / 4 ||
         (usage.accumulators > 0 && tile.rowCount > 1 &&
          usage.accumulators + tile.lanes / width + 2 >
              registers + (registers <= usualRegisters))) &&
        (tile.rowCount > 1 || tile.lanes > width))
      result.cycles = INFINITY;

    bool isInnermost = loop.children.empty();
    double issue = std::max(usage.arithmetic, usage.memory) +
                   interference * std::min(usage.arithmetic, usage.memory) +
                   iterationCycles;
    // The next run of a short loop starts before this one has ended.
    double latency = isInnermost && loop.trips > 8 ? usage.latency : 0;
    double traffic =
        usage.bytes / bytesInCycle * (1 + 0.3 / std::max(usage.streams, 1.0));
    double crowding =
        1 + 0.04 * std::max(usage.rows - maxStreams, 0.0) * (tile.rowCount > 1);
    double cycles =
        iterations * (std::max(issue, latency) + traffic) * crowding;
    result.cycles += cycles + runs * (entryCycles + usage.atExit);
    if (isInnermost && cycles > result.weight)
      std::tie(result.weight, result.issue, result.latency, result.memory) =
          std::tuple(cycles, issue, latency, traffic);
    for (const ModelLoop *child : loop.children)
      visit(*child, iterations, columns, rows);
  }

  Estimate result;

private:
  struct Usage {
    double arithmetic = 0, memory = 0, latency = 0, atExit = 0;
    /// The bytes that come from beyond the caches, in so many streams.
    double bytes = 0, streams = 0;
    /// The rows along which the loop walks.
    double rows = 0;
    int64_t accumulators = 0;
  };

  /// The product of the tile's extents along `dims`, which are rows or planes.
  int64_t countRows(DimSet dims) const {
    return (tile.rows && (dims & tile.rows->bit()) ? tile.rowCount : 1) *
           (tile.planes && (dims & tile.planes->bit()) ? tile.planeCount : 1);
  }

  /// The share of its loads that `work` still makes in a tile with planes,
  /// whose windows are unrolled whole.
  double shareInWindows(const Work &work, const ModelLoop &innermost) const {
    double share = 1;
    for (const ModelLoop *window = &innermost; window->isFixedWindow();
         window = window->parent)
      for (const ModelLoop *along : {tile.rows, tile.planes})
        if (slidesAlong(work, *window, *along)) {
          double count = countRows(along->bit());
          share *= (count + window->trips - 1) / (count * window->trips);
        }
    return share;
  }

  /// In full tiles. A remainder runs one register or one row at a time.
  double countIterations(const ModelLoop &loop) const {
    bool isColumns = &loop == tile.columns;
    if (!isColumns && &loop != tile.rows && &loop != tile.planes)
      return loop.trips;
    double size = isColumns ? tile.lanes : countRows(loop.bit());
    double left = loop.isExact ? std::fmod(loop.trips, size) : (size - 1) / 2;
    double step = isColumns ? std::min<double>(width, size) : 1;
    double share =
        std::min((isColumns ? 1.5 : 2.5) * step / size, isColumns ? 1.2 : 1.0);
    return (loop.trips - left) / size +
           (loop.isExact ? std::ceil(left / step) : (left + step / 2) / step) *
               share;
  }

  void add(const Work &work, const ModelLoop &loop, DimSet columns, DimSet rows,
           Usage &usage) {
    bool isVector = work.dims & columns;
    double rowCopies = countRows(work.dims & rows);
    double registers =
        isVector ? machine.registersFor(tile.lanes, work.bits) : 1;
    double count = work.count * rowCopies;
    // What the loop does not change is computed before it.
    if (!(work.dims & loop.bit()) && work.kind != Work::Kind::Store)
      count /= std::max(loop.trips, 4.0);

    switch (work.kind) {
    case Work::Kind::Integer:
      usage.arithmetic += count * registers * integerCycles;
      return;
    case Work::Kind::Float:
      usage.arithmetic +=
          count * registers / static_cast<double>(machine.fmaUnits);
      return;
    case Work::Kind::Divide:
      usage.arithmetic += count * registers * (isVector ? 5 : 3);
      return;
    case Work::Kind::LaneByLane:
      usage.arithmetic += count * (isVector ? 7.0 * tile.lanes : 6);
      return;
    case Work::Kind::Carried:
      return addCarried(work, loop, columns, rows, usage);
    default:
      return addAccess(work, loop, columns, rows, count, usage);
    }
  }

  void addCarried(const Work &work, const ModelLoop &loop, DimSet columns,
                  DimSet rows, Usage &usage) const {
    bool isVector = work.dims & columns;
    int64_t registers =
        isVector ? machine.registersFor(tile.lanes, work.bits) : 1;
    int64_t rowCopies = countRows(work.dims & rows & ~loop.bit());
    usage.accumulators += isVector ? registers * rowCopies : 0;
    usage.latency = std::max(usage.latency, work.count);
    if (&loop == tile.columns)
      usage.atExit += rowCopies * (registers / 2.0 + 2 * std::log2(width));
  }

  /// Whether all that `work` touches has left the second cache when it is next
  /// needed.
  bool isLarge(const Work &work, const ModelLoop &innermost) const {
    double bytes = work.bits / 8.0;
    for (const ModelLoop *loop = &innermost; loop; loop = loop->parent)
      bytes *= work.dims & loop->bit() ? loop->trips : 1;
    return bytes > machine.l2Bytes;
  }

  void addAccess(const Work &work, const ModelLoop &loop, DimSet columns,
                 DimSet rows, double count, Usage &usage) {
    bool isStore = work.kind == Work::Kind::Store;
    double each = isStore ? storeCycles : loadCycles;
    auto strideAlong = [&](DimSet bit) {
      return bit & work.dims ? work.strides[llvm::countr_zero(bit)] : Stride();
    };
    Stride along = strideAlong(columns),
           down = strideAlong(tile.rows ? rows & tile.rows->bit() : 0),
           next = strideAlong(loop.bit());
    double registers = machine.registersFor(tile.lanes, work.bits);
    if (tile.mayPack && !isStore && rows && (work.dims & columns) &&
        !(work.dims & rows) && &loop != tile.columns && loop.children.empty()) {
      result.packs = true;
      // Packing runs once for all the rows.
      if (!work.isConstant)
        usage.arithmetic +=
            count * registers * tile.rowCount / tile.rows->trips *
            (along.estimate <= 1 ? packCycles : transposeCycles);
      // The packed block lies in the second cache.
      usage.bytes += count * tile.lanes * work.bits / 8 * shareOfSecondCache;
      usage.memory += count * registers * each;
      return;
    }
    count /= countRows(work.overlaps & rows);
    // An operand of the rows that is far along the reduction is packed too.
    if (tile.mayPack && !isStore && columns && !(work.dims & columns) &&
        &loop != tile.rows && down.moves() && next.isRegular && !next.isNear())
      next.estimate = 1;
    // The iterations of an unrolled window share loads with the next rows.
    if (tile.planes)
      count *= shareInWindows(work, loop);
    else if (loop.isExact && down.moves() && down.exact &&
             down.exact == next.exact && &loop != tile.rows &&
             loop.trips * tile.rowCount * std::ssize(loop.work) * tile.lanes /
                     width <=
                 maxUnrolled)
      count *= (tile.rowCount + loop.trips - 1) / (tile.rowCount * loop.trips);
    if (next.isNear() && !(work.overlaps & loop.bit())) {
      usage.rows += count;
      double streams = work.streams && !work.overlaps ? count : 0;
      usage.streams += streams;
      usage.bytes +=
          streams * (work.dims & columns ? tile.lanes : 1) * work.bits / 8;
    }
    bool isFar = next.estimate * work.bits > 8.0 * machine.lineBytes &&
                 loop.children.empty() && next.isRegular && loop.trips > 8;

    if (!(work.dims & columns)) {
      usage.memory += count * (each + (isFar ? missCycles / 2 : 0));
      if (columns && work.accumulates)
        usage.arithmetic += count * 2 * std::log2(width);
      return;
    }
    bool isDense =
        along.isRegular && (along.estimate <= 1 || along.isProbablyOne);

    // What a stencil or a window reads again has left the first cache.
    bool isReadAgain = work.streams
                           ? work.overlaps && !(work.overlaps & loop.bit())
                           : isFar || loop.isWindow;
    isReadAgain |= loop.isWindow && !next.isNear();
    if (isReadAgain && isDense && isLarge(work, loop))
      usage.bytes += count * tile.lanes * work.bits / 8 * shareOfLastCache;

    // The rows of a short loop may fill the gaps between the lanes.
    bool isFilled = down.estimate == 1 &&
                    along.estimate == static_cast<double>(tile.rowCount) &&
                    along.isRegular;
    // Each lane may be an instruction, and more of them would only be more
    // code.
    if (!isFilled &&
        (!along.isRegular || along.estimate > Stride::maxNear ||
         along.isProbablyOne) &&
        tile.lanes > std::max(width, maxScatteredLanes))
      result.cycles = INFINITY;
    if (isDense || isFilled) {
      usage.memory +=
          count *
          (registers * each +
           (isFar && !isFilled && &loop != tile.columns ? missCycles : 0));
    } else if (along.isRegular && along.isNear()) {
      usage.memory += count * registers * along.estimate * each;
      usage.arithmetic += count * registers * along.estimate * shuffleCycles *
                          (isStore ? 2 : 1);
    } else if (along.isRegular && down.estimate == 1 && tile.rowCount >= 4 &&
               (!isStore || llvm::isPowerOf2_64(tile.rowCount))) {
      double loads =
          std::max<double>(tile.lanes / (registers * tile.rowCount), 1);
      usage.memory += count * registers * loads * (each + missCycles / 2);
      usage.arithmetic += count * registers * std::log2(width) * shuffleCycles;
    } else if (!isStore && down.estimate == 1 &&
               tile.rowCount * work.bits <= 64) {
      // The neighbours in the rows come with one wider gather.
      usage.memory += count / tile.rowCount * tile.lanes * gatherCycles;
      usage.arithmetic += count * registers * shuffleCycles;
    } else {
      usage.memory += count * tile.lanes *
                      ((isStore ? scatterCycles : gatherCycles) +
                       (along.isRegular ? missCycles / 4 : 0));
    }
  }

  const Machine &machine;
  const Tile &tile;
  /// The lanes of a remainder loop.
  int64_t width;
};
} // namespace

Estimate CostModel::estimate(const ModelLoop &root, const Tile &tile) const {
  Estimator estimator(machine, tile,
                      tile.columns ? lanesInRegister(*tile.columns) : 1);
  estimator.visit(root, 1, 0, 0);
  return estimator.result;
}
