// Chooses the blocks of a nest around its register tile. Three kinds of nest
// gain from them:
//
//   A contraction's rows share an operand. A block of that, packed, stays in
//   the second cache while all rows stream past it. A transpose has no order
//   that suits both sides. A block goes through scratch memory, so that each
//   side is walked along its rows. A reduction down the columns of an array
//   takes a few rows at a time.

#include "passes/Schedule/Steps.h"

#include "lib/Analysis/Blocking.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "passes/Schedule/Requests/TileSearch.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// So many uses of each element pay for packing a dense operand, and one that
/// has to be transposed.
static constexpr int64_t reuseForDense = 32, reuseForTransposed = 12;
/// The rows that the prefetchers follow at once.
static constexpr int64_t streamedRows = 8;

namespace {
class BlockChooser {
public:
  BlockChooser(Nest &nest, BlockableNest shape, const Machine &machine)
      : nest(nest), shape(std::move(shape)), machine(machine) {}

  /// False if the nest is left alone.
  bool choose() {
    scf::ForOp root = nest.getRoot();
    bool isRequested = contains(root, wantsLanes);
    std::optional<TileChoice> choice;
    if (!isRequested) {
      SmallVector<TileChoice> tiles =
          search.emplace(nest, machine, TileSearch::Options{.mayPack = true})
              .findTiles();
      if (tiles.size() != 1)
        return false;
      choice = tiles.front();
    }
    if (!(choice ? readTile(choice->tile) : readRequests()))
      return false;

    SmallVector<const MemoryAccess *> packable =
        shape.findPackable(nest, columns);
    bool isContraction = rows && !shape.reductions.empty() &&
                         !packable.empty() &&
                         (!choice || choice->estimate.packs) &&
                         llvm::none_of(packable, [&](const MemoryAccess *load) {
                           return dependsOnCounter(*load, rows);
                         });
    if (isContraction)
      return blockContraction(choice, packable);
    if (shape.reductions.empty())
      return rows && blockTranspose(packable);
    return blockColumnSums(packable) || (choice && specializeWindows());
  }

private:
  bool readTile(const Tile &tile) {
    columns = tile.columns->op();
    rows = tile.rows ? tile.rows->op() : nullptr;
    return llvm::is_contained(shape.points, columns) &&
           (!rows || llvm::is_contained(shape.points, rows));
  }

  /// The user's lanes must be among the points, and some along the stores.
  bool readRequests() {
    auto hasLanes = [](scf::ForOp loop) {
      return getRequest(loop).front() > 1 || Schedule::of(loop).lanes > 1;
    };
    Band requested(llvm::make_filter_range(shape.points, hasLanes));
    if (requested.empty() || requested.size() > 2 ||
        llvm::any_of(shape.reductions, hasLanes))
      return false;
    auto isAlongStores = [&](scf::ForOp loop) {
      return llvm::all_of(nest.getAccesses(), [&](const MemoryAccess &access) {
        return !access.writes || isDense(access, loop);
      });
    };
    if (!isAlongStores(requested.back()))
      std::swap(requested.front(), requested.back());
    columns = requested.back();
    rows = requested.size() == 2 ? requested.front() : nullptr;
    return isAlongStores(columns);
  }

  bool isDense(const MemoryAccess &access, scf::ForOp loop) {
    Stride stride = nest.strideOf(access, loop);
    return stride.isRegular && (stride.estimate == 1 || stride.isProbablyOne);
  }

  void setBlocked() {
    editSchedule(nest.getRoot(),
                 [](Schedule &schedule) { schedule.blocked = true; });
  }

  bool blockContraction(const std::optional<TileChoice> &choice,
                        ArrayRef<const MemoryAccess *> packed) {
    if (choice)
      requestTile(*choice, /*isPrivate=*/true);
    // A panel makes the columns dense, whatever its width comes to be.
    editSchedule(columns, [](Schedule &schedule) { schedule.panel = 1; });
    shapeTile(nest.getRoot(), machine);
    editSchedule(columns, [](Schedule &schedule) { schedule.panel = 0; });
    Schedule lanes = Schedule::of(columns);
    int64_t panel = lanes.lanes * lanes.interleave;
    // Every load of a tile or of its remainder must stay within one panel.
    if (lanes.remainder < 2 || panel % lanes.remainder != 0)
      return true;

    bool isTransposed = llvm::any_of(packed, [&](const MemoryAccess *load) {
      return !isDense(*load, columns);
    });
    bool packsRows = packRowOperands();
    // Without packs, the lanes go along the columns, the rows or the reduction:
    // wherever the operands are dense. That is enough for one register of them.
    bool takesDots = isTransposed && !packsRows;
    editSchedule(columns, [&](Schedule &schedule) {
      schedule.panel = schedule.block = panel;
      schedule.blockBytes = machine.l2Bytes / 2;
      schedule.leastTrips = takesDots ? lanes.remainder / 2
                                      : std::min(lanes.remainder + 1, panel);
      schedule.leastReuse =
          std::min(takesDots      ? reuseForTransposed
                   : isTransposed ? lanes.remainder + 1
                                  : reuseForDense,
                   std::max<int64_t>(machine.l1Bytes / 128, 1));
      schedule.leastBytes = isTransposed ? 0 : machine.l1Bytes / 2;
      // With the columns outside, their operand stays in cache if it fits.
      if (!isTransposed && columns->isAncestor(rows)) {
        schedule.leastReuse = maxLanesInNest;
        schedule.leastBytes = machine.l2Bytes;
      }
      if (choice)
        schedule.note = "bound by issue slots";
    });
    editSchedule(isTransposed ? rows : columns, [&](Schedule &schedule) {
      schedule.likely = takesDots ? 1 : lanes.remainder;
    });
    // With several panels in a block, each row is fetched for all of them.
    editSchedule(shape.reductions.front(), [&](Schedule &schedule) {
      schedule.block = 1;
      schedule.blockBytes = machine.l2Bytes / 8;
    });
    setBlocked();
    return true;
  }

  /// A tile takes a few elements from each line of an operand that is far along
  /// the reduction, and the line is gone before the next tile wants it.
  bool packRowOperands() {
    auto isFar = [&](const MemoryAccess *load) {
      return !dependsOnCounter(*load, columns) &&

             nest.strideOf(*load, shape.reductions.back()).estimate *
                     elementByteSize(load->getElementType()) >
                 machine.lineBytes;
    };
    if (llvm::none_of(shape.findPackable(nest, rows), isFar))
      return false;
    editSchedule(rows, [&](Schedule &schedule) {
      schedule.rowPanel = schedule.block = schedule.lanes * schedule.interleave;
      schedule.blockBytes = std::max(machine.l3Bytes / 32, machine.l2Bytes);
    });
    return true;
  }

  bool blockTranspose(ArrayRef<const MemoryAccess *> packed) {
    if (packed.empty() || !llvm::all_of(packed, [&](const MemoryAccess *load) {
          return isDense(*load, rows) &&
                 nest.strideOf(*load, columns).estimate *
                         elementByteSize(load->getElementType()) >=
                     machine.lineBytes;
        }))
      return false;
    int64_t bytes =
        elementByteSize(packed.front()->getElementType()) * std::ssize(packed);
    int64_t panel = machine.lanesInRegister(
        8 * elementByteSize(packed.front()->getElementType()));
    auto side = static_cast<int64_t>(llvm::bit_floor(
        static_cast<uint64_t>(std::sqrt(machine.l2Bytes / 4 / bytes))));
    if (contains(nest.getRoot(), wantsLanes))
      return false;
    side = std::max(side, panel);
    editSchedule(rows, [&](Schedule &schedule) { schedule.block = side; });
    editSchedule(columns, [&](Schedule &schedule) {
      schedule.block = side;
      schedule.panel = schedule.lanes = panel;
      schedule.leastBytes = machine.l2Bytes;
      schedule.chosen = true;
      schedule.note = "bound by memory";
    });
    setRequest(columns, panel);
    setBlocked();
    return true;
  }

  bool blockColumnSums(ArrayRef<const MemoryAccess *> loads) {
    scf::ForOp reduction = shape.reductions.front();
    auto walksDown = [&](const MemoryAccess *load) {
      return isDense(*load, columns) &&
             nest.strideOf(*load, reduction).estimate *
                     elementByteSize(load->getElementType()) >
                 4 * machine.lineBytes &&
             llvm::all_of(shape.points, [&](scf::ForOp loop) {
               return dependsOnCounter(*load, loop);
             });
    };
    if (shape.reductions.size() > 1 || columns != shape.points.back() ||
        isWindow(reduction) || !shape.findSuspension() ||
        nest.loopAt(reduction)->trips.max <= 2 * streamedRows ||
        llvm::none_of(loads, walksDown))
      return false;
    editSchedule(reduction,
                 [](Schedule &schedule) { schedule.block = streamedRows; });
    // The sums of a block stay in the first cache.
    editSchedule(columns, [&](Schedule &schedule) {
      schedule.block = std::max<int64_t>(machine.l1Bytes / 32, 1);
    });
    for (scf::ForOp loop : ArrayRef(shape.points).drop_back())
      editSchedule(loop, [](Schedule &schedule) { schedule.block = 1; });
    setBlocked();
    return true;
  }

  bool isWindow(scf::ForOp loop) const {
    return search && search->getModel().find(loop)->isWindow;
  }

  /// Loops of a few iterations cost more than their bodies, unless they are
  /// unrolled.
  bool specializeWindows() {
    if (!llvm::all_of(shape.reductions, [&](scf::ForOp loop) {
          return isWindow(loop) && !getConstantIntValue(loop.getUpperBound());
        }))
      return false;
    for (scf::ForOp loop : shape.reductions)
      editSchedule(loop, [&](Schedule &schedule) {
        schedule.likely = search->getModel().find(loop)->trips;
      });
    editSchedule(nest.getRoot(),
                 [](Schedule &schedule) { schedule.specialized = true; });
    return true;
  }

  Nest &nest;
  BlockableNest shape;
  const Machine &machine;
  std::optional<TileSearch> search;
  scf::ForOp columns, rows;
};
} // namespace

static void chooseIn(Operation *op, const Machine &machine) {
  for (Operation *inner : findOutermost(op, llvm::IsaPred<scf::ForOp>)) {
    auto loop = cast<scf::ForOp>(inner);
    if (!wantsRemarks(loop) || isPlaced(loop) ||
        findOutermost(loop, llvm::IsaPred<scf::ForOp>).empty())
      continue;
    if (!holdsOtherNests(loop)) {
      Nest nest(loop);
      if (std::optional<BlockableNest> shape = BlockableNest::match(nest)) {
        BlockChooser(nest, std::move(*shape), machine).choose();
        continue;
      }
    }
    if (!wantsLanes(loop))
      chooseIn(loop, machine);
  }
}

void schedule::chooseBlocks(func::FuncOp function, const Machine &machine) {
  if (machine.l1Bytes > 0 && machine.l2Bytes > 0)
    chooseIn(function, machine);
}
