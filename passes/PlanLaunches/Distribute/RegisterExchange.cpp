#include "passes/PlanLaunches/Distribute/RegisterExchange.h"

#include "lib/IR/Elements.h"
#include "passes/PlanLaunches/Distribute/LocalArray.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

static MultiRamp withoutCopies(const MultiRamp &ramp) {
  Dimensions dims(ramp.dims());
  llvm::erase_if(dims, [](const Dimension &dim) { return dim.stride == 0; });
  return MultiRamp(0, dims);
}

/// Numbers the different values of `ramp`, `stride` apart, in the order of
/// `withoutCopies(ramp)`.
static MultiRamp numberValues(const MultiRamp &ramp, int64_t stride) {
  Dimensions dims(ramp.dims());
  for (Dimension &dim : llvm::reverse(dims))
    if (dim.stride != 0)
      dim.stride = std::exchange(stride, stride * dim.lanes);
  return MultiRamp(0, dims);
}

RegisterExchange::RegisterExchange(const Machine &machine, const TileGrid &grid,
                                   const Distribution &sums, TypeRange types,
                                   int64_t freeBytes)
    : machine(machine), grid(grid), types(types),
      rows(*sums.read(MultiRamp(0, {{1, grid.height}, {0, grid.width}}))),
      columns(*sums.read(MultiRamp(0, {{0, grid.height}, {1, grid.width}}))),
      itemRows(withoutCopies(rows.items)),
      registerRows(withoutCopies(rows.registers)) {
  for (Type type : types)
    widestBytes = std::max(widestBytes, elementByteSize(type));
  const Dimension &last = columns.registers.dims().back();
  int64_t length =
      last.stride == 1 ? std::min(last.lanes, 16 / widestBytes) : 1;
  auto cost = [&](int64_t candidate) {
    return countPasses({findItemOffsets(candidate), MultiRamp()}, length,
                       widestBytes, candidate);
  };
  pitch = choosePitch(grid.width, widestBytes, {16, 32}, cost);
  // Beyond a few runs for each work-item, the barriers no longer matter.
  constexpr int64_t enoughInPass = 8;
  while (rowsInPass < registerRows.lanes() && 2 * countBytes() <= freeBytes &&
         rowsInPass * itemRows.lanes() * grid.width <
             enoughInPass * machine.groupSize)
    rowsInPass *= 2;
  passes = registerRows.lanes() / rowsInPass;
}

int64_t RegisterExchange::countBytes() const {
  int64_t bytes = 0;
  for (Type type : types)
    bytes += llvm::alignTo(
        rowsInPass * itemRows.lanes() * pitch * elementByteSize(type), 16);
  return bytes;
}

ValueList RegisterExchange::allocate(Group &group) const {
  return llvm::map_to_vector(types, [&](Type type) {
    return group.allocateLocal(type, rowsInPass * itemRows.lanes() * pitch);
  });
}

MultiRamp RegisterExchange::findItemOffsets(int64_t rowPitch) const {
  return *numberValues(rows.items, rowPitch).add(columns.items);
}

std::pair<SmallVector<int64_t>, SmallVector<int64_t>>
RegisterExchange::listRegisters(int64_t pass) const {
  SmallVector<int64_t> numbers =
                           *numberValues(rows.registers, 1).constantOffsets(),
                       across = *columns.registers.constantOffsets(), registers,
                       offsets;
  for (auto [k, row, column] : llvm::enumerate(numbers, across))
    if (row / rowsInPass == pass) {
      registers.push_back(static_cast<int64_t>(k));
      offsets.push_back(row % rowsInPass * itemRows.lanes() * pitch + column);
    }
  return {registers, offsets};
}

void RegisterExchange::emitPoints(Group &group, const TilePlace &place,
                                  const Index &pass, TilePoint point,
                                  TilePoint missing) const {
  auto rowOf = [&](const Index &row) {
    Index ofItem = laneAt(itemRows, row);
    Index first = pass * rowsInPass;
    return ofItem + laneAt(registerRows, first + row / itemRows.lanes());
  };
  Runs runs(machine, rowsInPass * itemRows.lanes(), grid.width, widestBytes);
  emitRuns(group, runs, grid, place, rowOf, point, missing);
}

RegisterTiles
RegisterExchange::fill(Group &group, const TilePlace &place, ValueRange arrays,
                       function_ref<ValueList(IRMapping &)> compute) const {
  ImplicitLocOpBuilder &b = group.b;
  int64_t count = rows.registers.lanes();
  ValueList zeros, start;
  for (Value array : arrays) {
    zeros.push_back(arith::ConstantOp::create(
        b, b.getZeroAttr(getElementTypeOrSelf(array))));
    start.append(count, zeros.back());
  }
  Index own = laneAt(findItemOffsets(pitch), group.item);
  auto inside = [&](IRMapping &mapping, const Index &row, const Index &column) {
    ValueList values = compute(mapping);
    storeEach(b, values, arrays, (row * pitch + column).getValue(b));
  };
  auto outside = [&](IRMapping &, const Index &row, const Index &column) {
    storeEach(b, zeros, arrays, (row * pitch + column).getValue(b));
  };
  auto emitPass = [&](const Index &pass, ValueRange before) {
    emitPoints(group, place, pass, inside, outside);
    gpu::BarrierOp::create(b);
    ValueList next(before);
    for (auto [k, array] : llvm::enumerate(arrays)) {
      // The offsets are the same in every pass, though the registers are not.
      LocalElements elements(group, array, own, listRegisters(0).second);
      for (int64_t each : llvm::seq(passes)) {
        Value isNow = compare(b, CmpIPredicate::eq, pass, each);
        auto [registers, offsets] = listRegisters(each);
        for (auto [number, offset] : llvm::zip_equal(registers, offsets)) {
          Value &held = next[k * count + number];
          held = arith::SelectOp::create(b, isNow, elements.load(offset), held);
        }
      }
    }
    gpu::BarrierOp::create(b);
    return next;
  };
  ValueRange filled = emitFor(b, 0, passes, 1, start, emitPass).getResults();
  RegisterTiles values;
  for (; !filled.empty(); filled = filled.drop_front(count))
    values.emplace_back(filled.take_front(count));
  return values;
}

void RegisterExchange::drain(
    Group &group, const TilePlace &place, ValueRange arrays,
    const RegisterTiles &values,
    function_ref<void(IRMapping &, ValueRange)> use) const {
  ImplicitLocOpBuilder &b = group.b;
  Index own = laneAt(findItemOffsets(pitch), group.item);
  auto store = [&](int64_t pass) {
    auto [registers, offsets] = listRegisters(pass);
    for (auto [array, held] : llvm::zip_equal(arrays, values)) {
      ValueList picked;
      for (int64_t number : registers)
        picked.push_back(held[number]);
      LocalElements(group, array, own, offsets).store(offsets, picked);
    }
  };
  auto atPoint = [&](IRMapping &mapping, const Index &row,
                     const Index &column) {
    use(mapping, loadEach(b, arrays, (row * pitch + column).getValue(b)));
  };
  emitFor(b, 0, passes, 1, {}, [&](const Index &pass, ValueRange) {
    emitIf(b, compare(b, CmpIPredicate::ne, pass, 0),
           [&] { gpu::BarrierOp::create(b); });
    for (int64_t each : llvm::seq(passes))
      emitIf(b, compare(b, CmpIPredicate::eq, pass, each),
             [&] { store(each); });
    gpu::BarrierOp::create(b);
    emitPoints(group, place, pass, atPoint);
    return ValueList();
  });
}
