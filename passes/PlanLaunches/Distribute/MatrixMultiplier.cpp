// Each sub-group keeps a block of the sums as fragments of a matrix unit. The
// unit's layouts, composed with that of an operand in local memory, give the
// elements that each work-item loads.

#include "passes/PlanLaunches/Distribute/Multiplier.h"

#include "lib/IR/Elements.h"
#include "lib/Transforms/MatrixUnits.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/Distribute/LocalArray.h"
#include "passes/PlanLaunches/Distribute/Tile.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

/// The digits of `outer`, and then those of `inner`.
static MultiRamp nest(Dimensions outer, const MultiRamp &inner) {
  llvm::append_range(outer, inner.dims());
  return MultiRamp(0, outer);
}

static Value createFragment(ImplicitLocOpBuilder &b, ValueRange elements) {
  return vector::FromElementsOp::create(
      b, VectorType::get(std::ssize(elements), elements.front().getType()),
      elements);
}

namespace {

class MatrixMultiplier : public Multiplier {
public:
  /// A sub-group has `height` by `width` sums.
  MatrixMultiplier(const MatrixUnit &unit, const WideningProduct &types,
                   const ProductShape &shape, const Machine &machine,
                   int64_t height, int64_t width)
      : unit(unit), types(types), shape(shape), machine(machine),
        down(height / unit.m), across(width / unit.n),
        blocks(0, {{height * shape.width, shape.height / height},
                   {width, shape.width / width}}) {
    Distribution fragment = *layoutOf(unit.sums).read(
        MultiRamp(0, {{shape.width, unit.m}, {1, unit.n}}));
    sums = {nest(Dimensions(blocks.dims()), fragment.items),
            nest({{unit.m * shape.width, down}, {unit.n, across}},
                 fragment.registers)};
  }

  std::string describe() const override {
    return ("the matrix unit " + unit.name).str();
  }

  int64_t countPasses(const OperandTile &tile) const override {
    Distribution addresses = findAddresses(tile);
    int64_t bytes = elementByteSize(types.factor), length = 1;
    if (loadsFragments(tile)) {
      addresses = findMatrixRows(addresses, tile);
      length = rowBytes / bytes;
    } else if (!tile.operand.isDenseAlongSide) {
      length =
          std::min(addresses.registers.dims().back().lanes, rowBytes / bytes);
      addresses.registers =
          MultiRamp(0, {{0, addresses.registers.lanes() / length}});
    }
    return shape.depth / unit.k *
           plan::countPasses(addresses, length, bytes, tile.pitch);
  }

  ValueList pack(ImplicitLocOpBuilder &b,
                 const RegisterTiles &values) const override {
    return packFragments(b, values.front(), down * across);
  }

  RegisterTiles unpack(ImplicitLocOpBuilder &b,
                       ValueRange carried) const override {
    ValueList elements;
    for (Value fragment : carried)
      appendElements(b, fragment, elements);
    return {elements};
  }

  ValueList emit(Group &group, const Step &step,
                 ValueRange carried) const override {
    ImplicitLocOpBuilder &b = group.b;
    ValueList next(carried);
    for (int64_t depth = 0; depth < shape.depth; depth += unit.k) {
      ValueList lhs = loadFragments(group, step.operands[0], depth);
      ValueList rhs = loadFragments(group, step.operands[1], depth);
      for (auto [at, sum] : llvm::enumerate(next))
        sum = ContractOp::create(
            b, sum.getType(), lhs[at / across], rhs[at % across], sum,
            ArrayRef<int64_t>{unit.m, unit.n, unit.k}, unit.lhs, unit.rhs,
            unit.sums, types.lhsUnsigned, types.rhsUnsigned);
    }
    return next;
  }

private:
  // The matrices of `mr.load_fragments`.
  static constexpr int64_t rowBytes = 16, rowsInMatrix = 8, maxMatrices = 4,
                           wordBytes = 4;

  Distribution layoutOf(ArrayRef<int64_t> pairs) const {
    return Distribution::fromPairs(pairs, machine.subgroupSize);
  }

  int64_t countFragments(const OperandTile &tile) const {
    return tile.operand.isOfColumns ? across : down;
  }

  bool loadsFragments(const OperandTile &tile) const {
    int64_t bytes = elementByteSize(types.factor);
    return machine.loadsFragments && tile.pitch * bytes % rowBytes == 0 &&
           (bytes == 2 || !tile.operand.isDenseAlongSide);
  }

  /// Of all fragments of the first sub-group, at depth 0.
  Distribution findAddresses(const OperandTile &tile) const {
    bool isOfColumns = tile.operand.isOfColumns;
    int64_t side = isOfColumns ? unit.n : unit.m;
    Distribution fragment =
        *layoutOf(isOfColumns ? unit.rhs : unit.lhs)
             .read(MultiRamp(0, {{tile.getSideStride(), side},
                                 {tile.getDepthStride(), unit.k}}));
    return {fragment.items,
            nest({{side * tile.getSideStride(), countFragments(tile)}},
                 fragment.registers)};
  }

  /// Each word of the first lane's fragments starts a matrix. Gives the row
  /// that each lane names, in each `mr.load_fragments`.
  Distribution findMatrixRows(const Distribution &addresses,
                              const OperandTile &tile) const {
    int64_t inWord = wordBytes / elementByteSize(types.factor);
    int64_t words = addresses.registers.lanes() / inWord;
    int64_t matrices = std::min(words, maxMatrices);
    MultiRamp firstLoad =
        *addresses.registers.compose(MultiRamp(0, {{inWord, matrices}}));
    return {nest(Dimensions(firstLoad.dims()),
                 MultiRamp(0, {{tile.pitch, rowsInMatrix}})),
            *addresses.registers.compose(
                MultiRamp(0, {{inWord * matrices, words / matrices}}))};
  }

  static void appendElements(ImplicitLocOpBuilder &b, Value lanes,
                             ValueList &all) {
    for (int64_t lane :
         llvm::seq(cast<VectorType>(lanes.getType()).getNumElements()))
      all.push_back(vector::ExtractOp::create(b, lanes, lane));
  }

  static ValueList packFragments(ImplicitLocOpBuilder &b, ValueRange elements,
                                 int64_t count) {
    ValueList fragments;
    for (size_t each = elements.size() / count; !elements.empty();
         elements = elements.drop_front(each))
      fragments.push_back(createFragment(b, elements.take_front(each)));
    return fragments;
  }

  ValueList loadFragments(Group &group, const OperandTile &tile,
                          int64_t depth) const {
    ImplicitLocOpBuilder &b = group.b;
    Distribution addresses = findAddresses(tile);
    Index base = laneAt(*tile.spreadOver(shape).compose(blocks),
                        group.item / machine.subgroupSize);
    base = tile.base + base;
    int64_t ahead = depth * tile.getDepthStride();
    ValueList elements;
    if (loadsFragments(tile)) {
      Distribution rows = findMatrixRows(addresses, tile);
      base = base + laneAt(rows.items, group.item);
      auto type = VectorType::get(
          addresses.registers.lanes() / rows.registers.lanes(), types.factor);
      SmallVector<int64_t> offsets = *rows.registers.constantOffsets();
      for (int64_t offset : offsets)
        appendElements(
            b,
            LoadFragmentsOp::create(b, type, tile.array,
                                    (base + (ahead + offset)).getValue(b),
                                    tile.operand.isDenseAlongSide),
            elements);
    } else {
      SmallVector<int64_t> offsets = *addresses.registers.constantOffsets();
      LocalElements loaded(group, tile.array,
                           base + laneAt(addresses.items, group.item) + ahead,
                           offsets);
      for (int64_t offset : offsets)
        elements.push_back(loaded.load(offset));
    }
    return packFragments(b, elements, countFragments(tile));
  }

  const MatrixUnit &unit;
  WideningProduct types;
  ProductShape shape;
  const Machine &machine;
  /// The fragments of a sub-group's block.
  int64_t down, across;
  /// The first position of each block.
  MultiRamp blocks;
};

} // namespace

std::unique_ptr<Multiplier>
plan::createMatrixMultiplier(const Contraction &product,
                             const ProductShape &shape,
                             const Machine &machine) {
  constexpr int64_t maxSums = 128;
  const MatrixUnit *unit = findMatrixUnit(product, machine);
  if (!unit || shape.depth < unit->k ||
      shape.height * shape.width > maxSums * machine.groupSize)
    return nullptr;
  auto block = cutIntoBlocks(shape, machine.groupSize / machine.subgroupSize,
                             {unit->m, unit->n});
  if (!block)
    return nullptr;
  return std::make_unique<MatrixMultiplier>(*unit, *product.asWideningProduct(),
                                            shape, machine, block->first,
                                            block->second);
}
