// A contraction, with a tile of its sums in the registers of each group:
//
//   sums = the start values
//   for step in 0..steps + 1
//     start to stage the operands of `step`, in one half of local memory
//     sums += the operands of `step - 1`, from the other half
//     finish staging, and wait for the group
//   run the rest of the body on each sum

#include "passes/PlanLaunches/Distribute/Distribute.h"

#include "lib/IR/Remarks.h"
#include "lib/IR/Schedule.h"
#include "passes/PlanLaunches/Distribute/RegisterExchange.h"
#include "passes/PlanLaunches/Distribute/Staging.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

namespace {

class ProductTiles {
public:
  ProductTiles(const Launch &launch, const Contraction &product,
               KernelWriter &kernels)
      : launch(launch), product(product), kernels(kernels),
        machine(kernels.machine), b(launch.b), root(launch.getOutermost()),
        loop(product.depth.front()),
        grid(launch, product.rows, product.columns),
        shape{grid.height, grid.width, Schedule::of(loop).tile} {}

  /// False if the schedule's tile does not fit.
  bool plan() {
    if (!grid.isValid() || !TileGrid::isTileExtent(shape.depth))
      return false;
    if (Schedule::of(loop).matrixUnit)
      multiplier = createMatrixMultiplier(product, shape, machine);
    if (!multiplier)
      multiplier = createScalarMultiplier(product, shape, machine);
    if (!multiplier)
      return false;

    // The checks of a kernel may take a word of local memory too.
    constexpr int64_t reservedBytes = 16;
    int64_t freeBytes = machine.localBytes - reservedBytes;
    for (const StagedOperand &operand : product.operands) {
      int64_t side = operand.isOfColumns ? shape.width : shape.height;
      auto countReads = [&](int64_t pitch) {
        return multiplier->countPasses({operand, pitch});
      };
      // Rows stay aligned for the widest accesses, unless single bytes are read
      // down the columns.
      SmallVector<int64_t, 2> paddingBytes = {16};
      if (operand.isDenseAlongSide && operand.value.getType().isInteger(8))
        paddingBytes.push_back(8);
      stagings.emplace_back(machine, root, operand.value,
                            operand.isDenseAlongSide ? shape.depth : side,
                            operand.isDenseAlongSide ? side : shape.depth,
                            Staging::Readers{paddingBytes, countReads});
      freeBytes -= 2 * stagings.back().countBytes();
    }
    SmallVector<Type> types(loop.getResultTypes());
    for (Value value : product.invariants)
      if (product.varying.contains(value))
        types.push_back(value.getType());
    exchange.emplace(machine, grid, multiplier->sums, types, freeBytes);
    return exchange->countBytes() <= freeBytes;
  }

  void emit() {
    if (wantsRemarks(root))
      emitTaggedRemark(b.getLoc(), RemarkTag::Launch)
          << "launch runs as a grid of " << shape.height << "x" << shape.width
          << "x" << shape.depth << " tiles, with " << multiplier->describe();
    reportDealtRequest(root);
    llvm::for_each(product.depth, reportDealtRequest);

    launch.checkPointCount();
    auto lanesOf = [&](scf::ForOp each) {
      return each == product.depth.back() ? shape.depth
             : isLaunch(each)             ? Schedule::of(each).tile
                                          : 1;
    };
    GroupTasks tasks = {"tiles",
                        grid.countTiles(),
                        {},
                        findWantedAlignments(root, machine, lanesOf)};
    tasks.groups = fitGrid(b, tasks.count);
    launchGroups(b, kernels, tasks, [&](Group &group, const Index &tile) {
      emitTile(group, tile);
    });
  }

private:
  void emitTile(Group &group, const Index &tile) {
    TilePlace place = grid.locate(b, tile);
    SmallVector<Index> extents;
    for (scf::ForOp each : product.depth) {
      IRMapping mapping = place.batch;
      extents.push_back(
          max(Index(b, recompute(b, root, each.getUpperBound(), mapping)), 0));
    }
    TileSide depth(product.depth, extents);
    ValueList arrays = exchange->allocate(group);

    RegisterTiles invariants = emitInputs(group, place, arrays, depth);
    RegisterTiles starts(invariants.begin(),
                         invariants.begin() + loop.getNumResults());
    invariants.erase(invariants.begin(), invariants.begin() + starts.size());
    RegisterTiles sums =
        multiplier->unpack(b, emitSteps(group, place, depth, invariants,
                                        multiplier->pack(b, starts)));

    auto finishPoint = [&](IRMapping &mapping, ValueRange totals) {
      mapping.map(loop.getResults(), totals);
      for (Operation &op : loop->getBlock()->without_terminator())
        if (&op != loop)
          b.clone(op, mapping);
    };
    exchange->drain(group, place, ValueRange(arrays).take_front(sums.size()),
                    sums, finishPoint);
  }

  /// The start values, and then the invariants.
  RegisterTiles emitInputs(Group &group, const TilePlace &place,
                           ValueRange arrays, const TileSide &depth) {
    ValueList inputs(loop.getInitArgs());
    llvm::append_range(inputs, product.invariants);
    // What is inside the loop must not run unless the loop does.
    Value runs = depth.contains(b, 0);
    auto compute = [&](Value value, const IRMapping &counters) {
      IRMapping mapping = counters;
      auto inside = [&] {
        return ValueList{recompute(b, root, value, mapping)};
      };
      auto zero = [&] {
        return ValueList{
            arith::ConstantOp::create(b, b.getZeroAttr(value.getType()))};
      };
      return isDefinedInside(value, loop)
                 ? emitIf(b, runs, value.getType(), inside, zero).front()
                 : inside().front();
    };

    RegisterTiles values(inputs.size());
    SmallVector<size_t> varying;
    ValueList used;
    size_t nextArray = 0;
    for (auto [k, input] : llvm::enumerate(inputs)) {
      bool varies = product.varying.contains(input);
      if (varies) {
        varying.push_back(k);
        used.push_back(arrays[nextArray]);
      } else {
        values[k].assign(multiplier->sums.registers.lanes(),
                         compute(input, place.batch));
      }
      nextArray += varies || k < loop.getNumResults();
    }
    if (varying.empty())
      return values;
    RegisterTiles filled =
        exchange->fill(group, place, used, [&](IRMapping &mapping) {
          return llvm::map_to_vector(
              varying, [&](size_t k) { return compute(inputs[k], mapping); });
        });
    for (auto [k, registers] : llvm::zip_equal(varying, filled))
      values[k] = registers;
    return values;
  }

  ValueList emitSteps(Group &group, const TilePlace &place,
                      const TileSide &depth, const RegisterTiles &invariants,
                      ValueRange starts) {
    SmallVector<OperandTile, 2> tiles;
    for (auto [operand, staging] : llvm::zip_equal(product.operands, stagings))
      tiles.push_back({operand, staging.getPitch(),
                       group.allocateLocal(operand.value.getType(),
                                           2 * staging.countElements())});
    bool isExact = depth.extent.isConstant() &&
                   depth.extent.getConstant() % shape.depth == 0;
    auto emitStep = [&](const Index &step, ValueRange sums) {
      Index first = step * shape.depth, half = step % 2;
      Value isWanted = depth.contains(b, first);
      SmallVector<Staging::Pending, 2> pending;
      for (auto [tile, staging] : llvm::zip_equal(tiles, stagings)) {
        Staging::Span down = {depth, first, /*needsZeros=*/true};
        Staging::Span side =
            tile.operand.isOfColumns
                ? Staging::Span{grid.columns, place.firstColumn}
                : Staging::Span{grid.rows, place.firstRow};
        pending.push_back(staging.start(
            group,
            tile.operand.isDenseAlongSide
                ? Staging::Source{down, side, place.batch}
                : Staging::Source{side, down, place.batch},
            tile.array, half * staging.countElements(), isWanted));
        tile.base = (1 - half) * staging.countElements();
      }
      auto multiply = [&] {
        Index staged =
            isExact ? shape.depth
                    : min(depth.extent - first + shape.depth, shape.depth);
        return multiplier->emit(group, {tiles, staged, invariants}, sums);
      };
      ValueList next =
          emitIf(b, compare(b, CmpIPredicate::ne, step, 0), sums.getTypes(),
                 multiply, [&] { return ValueList(sums); });
      Staging::finish(group, pending);
      return next;
    };
    return emitFor(b, 0, ceilDiv(depth.extent, shape.depth) + 1, 1, starts,
                   emitStep)
        .getResults();
  }

  const Launch &launch;
  const Contraction &product;
  KernelWriter &kernels;
  const Machine &machine;
  ImplicitLocOpBuilder &b;
  /// Of the launch, and of the depth.
  scf::ForOp root, loop;
  TileGrid grid;
  ProductShape shape;
  std::unique_ptr<Multiplier> multiplier;
  SmallVector<Staging, 2> stagings;
  std::optional<RegisterExchange> exchange;
};

} // namespace

bool plan::emitProductTiles(const Band &loops, KernelWriter &kernels) {
  scf::ForOp root = loops.front();

  ImplicitLocOpBuilder b(root.getLoc(), root);
  Launch launch(b, loops);
  Nest nest(root);
  std::optional<Contraction> product = Contraction::match(nest, loops);
  if (!product)
    return false;
  ProductTiles tiles(launch, *product, kernels);
  if (!tiles.plan())
    return false;
  tiles.emit();
  return true;
}
