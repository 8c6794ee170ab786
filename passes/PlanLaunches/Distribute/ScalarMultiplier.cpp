// Each work-item keeps a small tile of sums, and runs the core of the
// contraction once for each. Its rows and its columns are spread over the
// group's tile, so that neighbours read neighbouring operands.

#include "passes/PlanLaunches/Distribute/Multiplier.h"

#include "lib/IR/Elements.h"
#include "passes/PlanLaunches/Distribute/LocalArray.h"
#include "passes/PlanLaunches/Distribute/Tile.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

namespace {

class ScalarMultiplier : public Multiplier {
public:
  /// A work-item has `height` by `width` sums.
  ScalarMultiplier(const Contraction &product, const ProductShape &shape,
                   const Machine &machine, int64_t height, int64_t width)
      : product(product), shape(shape), rowRun(height), columnRun(width),
        unrolling(std::min<int64_t>(shape.depth, 4)) {
    for (const StagedOperand &operand : product.operands) {
      int64_t wide = machine.lanesInRegister(bitsOf(operand.value.getType()));
      int64_t &run = operand.isOfColumns ? columnRun : rowRun;
      run = std::min(run, operand.isDenseAlongSide ? wide : 1);
    }
    // Pairs of neighbours share their columns, so that both operands are
    // broadcast within a pass through the banks.
    int64_t down = shape.height / height, across = shape.width / width;
    int64_t pair = std::min<int64_t>(down, 2), row = rowRun * shape.width;
    sums = {
        MultiRamp(
            0, {{pair * row, down / pair}, {columnRun, across}, {row, pair}}),
        MultiRamp(0, {{down * row, height / rowRun},
                      {shape.width, rowRun},
                      {across * columnRun, width / columnRun},
                      {1, columnRun}})};
  }

  std::string describe() const override {
    return std::to_string(sums.registers.lanes()) + " sums in each work-item";
  }

  int64_t countPasses(const OperandTile &tile) const override {
    bool isOfColumns = tile.operand.isOfColumns;
    Shape counts = sums.registers.shape();
    int64_t own = isOfColumns ? counts[2] * counts[3] : counts[0] * counts[1];
    int64_t bytes = elementByteSize(tile.operand.value.getType());
    int64_t length = !tile.operand.isDenseAlongSide
                         ? std::min(unrolling, 16 / bytes)
                     : isOfColumns ? columnRun
                                   : rowRun;
    Distribution first = {sums.read(tile.spreadOver(shape))->items,
                          MultiRamp()};
    return own * shape.depth / length *
           plan::countPasses(first, length, bytes, tile.pitch);
  }

  ValueList pack(ImplicitLocOpBuilder &,
                 const RegisterTiles &values) const override {
    ValueList carried;
    for (const ValueList &registers : values)
      carried.append(registers);
    return carried;
  }

  RegisterTiles unpack(ImplicitLocOpBuilder &,
                       ValueRange carried) const override {
    RegisterTiles values;
    for (int64_t count = sums.registers.lanes(); !carried.empty();
         carried = carried.drop_front(count))
      values.emplace_back(carried.take_front(count));
    return values;
  }

  ValueList emit(Group &group, const Step &step,
                 ValueRange carried) const override {
    auto emitLoop = [&](const Index &from, const Index &to, int64_t terms,
                        ValueRange start) {
      auto body = [&](const Index &at, ValueRange running) {
        return emitTerms(group, step, at * terms, terms, running);
      };
      return ValueList(emitFor(group.b, from, to, 1, start, body).getResults());
    };
    Index whole = step.depth / unrolling;
    ValueList next = emitLoop(0, whole, unrolling, carried);
    if (step.depth.is(shape.depth) || unrolling == 1)
      return next;
    return emitLoop(whole * unrolling, step.depth, 1, next);
  }

private:
  ValueList emitTerms(Group &group, const Step &step, const Index &first,
                      int64_t terms, ValueRange carried) const {
    ImplicitLocOpBuilder &b = group.b;
    SmallVector<LocalElements, 2> elements;
    SmallVector<SmallVector<int64_t>, 2> offsets;
    for (const OperandTile &tile : step.operands) {
      Distribution addresses = *sums.read(tile.spreadOver(shape));
      Dimensions dims = {{tile.getDepthStride(), terms}};
      llvm::append_range(dims, addresses.registers.dims());
      offsets.push_back(*MultiRamp(0, dims).constantOffsets());
      Index own = tile.base + laneAt(addresses.items, group.item);
      elements.emplace_back(group, tile.array,
                            own + first * tile.getDepthStride(),
                            offsets.back());
    }

    scf::ForOp loop = product.depth.back();
    RegisterTiles running = unpack(b, carried);
    int64_t count = sums.registers.lanes();
    for (int64_t at : llvm::seq(terms * count)) {
      IRMapping mapping;
      for (auto [tile, loaded, places] :
           llvm::zip_equal(step.operands, elements, offsets))
        mapping.map(tile.operand.value, loaded.load(places[at]));
      for (auto [value, held] :
           llvm::zip_equal(product.invariants, step.invariants))
        mapping.map(value, held[at % count]);
      for (auto [value, held] :
           llvm::zip_equal(loop.getRegionIterArgs(), running))
        mapping.map(value, held[at % count]);
      // The sums of points outside the launch keep no promise.
      for (Operation *op : product.core)
        dropValuePromises(b.clone(*op, mapping));
      for (auto [next, held] :
           llvm::zip_equal(loop.getYieldedValues(), running))
        held[at % count] = mapping.lookup(next);
    }
    return pack(b, running);
  }

  const Contraction &product;
  ProductShape shape;
  /// The neighbouring rows and columns that a work-item has.
  int64_t rowRun, columnRun;
  int64_t unrolling;
};

} // namespace

std::unique_ptr<Multiplier>
plan::createScalarMultiplier(const Contraction &product,
                             const ProductShape &shape,
                             const Machine &machine) {
  constexpr int64_t maxSums = 128;
  auto block = cutIntoBlocks(shape, machine.groupSize, {1, 1});
  if (!block || block->first * block->second > maxSums)
    return nullptr;
  return std::make_unique<ScalarMultiplier>(product, shape, machine,
                                            block->first, block->second);
}
