// The ops that feed and use the matrix unit of a sub-group.

#include "lib/Interpreter/Decode/Idioms.h"
#include "lib/Interpreter/Execute/Executor.h"
#include "multiramp/IR/LaunchOps.h"

using namespace mlir;

namespace multiramp::interp {

static std::vector<Slot> enumerateLayout(ArrayRef<int64_t> layout) {
  SmallVector<int64_t> counts, strides;
  for (; !layout.empty(); layout = layout.drop_front(2)) {
    counts.push_back(layout[0]);
    strides.push_back(layout[1]);
  }
  return enumerateRamp<Slot>(0, counts, strides);
}

static void decodeContract(Decoder &d, ContractOp op) {
  NumberType sum = elementOf(op.getType());
  auto extend = [&](Value factor, bool isUnsigned) {
    return d.produce(
        {.handler = sum.isFloat()
                        ? handlers::findFloatOp("arith.extf")
                        : handlers::findIntegerOp(isUnsigned ? "arith.extui"
                                                             : "arith.extsi"),
         .a = d.slotOf(factor),
         .lanes = lanesOf(factor.getType()),
         .type = elementOf(factor.getType()),
         .resultType = sum});
  };
  std::vector<Slot> list(op.getShape().begin(), op.getShape().end());
  list.push_back(lanesOf(op.getLhs().getType()));
  list.push_back(lanesOf(op.getRhs().getType()));
  std::vector<Slot> sums = enumerateLayout(op.getAccLayout());
  llvm::append_range(list, enumerateLayout(op.getLhsLayout()));
  llvm::append_range(list, enumerateLayout(op.getRhsLayout()));
  llvm::append_range(list, sums);
  uint32_t lanes = lanesOf(op.getType());
  d.bind(op, d.produce({.handler = handlers::contract,
                        .a = extend(op.getLhs(), op.getLhsUnsigned()),
                        .b = extend(op.getRhs(), op.getRhsUnsigned()),
                        .c = d.slotOf(op.getAcc()),
                        .lanes = lanes,
                        .type = sum,
                        .immediate = std::ssize(sums) / lanes,
                        .list = std::move(list)}));
}

static void decodeLoadFragments(Decoder &d, LoadFragmentsOp op) {
  constexpr int64_t kWidth = 32, kRows = 8, kRowBytes = 16;
  int64_t bytes = elementOf(op.getType()).bytes(), inWord = 4 / bytes;
  auto divide = [&](StringRef name, Slot x, int64_t divisor) {
    return d.compute(name, kIndex, x, d.constant(divisor));
  };
  Slot lane = divide(
      "arith.remui",
      d.produce({.handler = handlers::query, .immediate = LinearLocalId}),
      kWidth);
  Slot quad = divide("arith.divui", lane, 4);
  Slot word = divide("arith.remui", lane, 4);
  Slot first = d.multiply(word, d.constant(inWord));

  d.emit({.handler = handlers::exchange, .lanes = 0, .immediate = kWidth});
  std::vector<Slot> elements;
  Slot start = kNoSlot;
  for (int64_t k : llvm::seq<int64_t>(lanesOf(op.getType()))) {
    Slot row = quad, column = d.add(first, d.constant(k % inWord));
    if (op.getTransposed())
      std::swap(row, column);
    if (op.getTransposed() || k % inWord == 0) {
      start = d.produce({.handler = handlers::exchange,
                         .a = d.slotOf(op.getIndex()),
                         .b = d.add(row, d.constant(k / inWord * kRows)),
                         .immediate = kWidth});
      d.require(isMultiple(d, start, kRowBytes / bytes),
                "has a row at index {}, which is not aligned to 16 bytes",
                {start});
    }
    elements.push_back(d.produce(
        access(d, handlers::load, op.getMemref(), {d.add(start, column)})));
  }
  // No work-item may overwrite a row that another has yet to read.
  d.emit({.handler = handlers::exchange, .lanes = 0, .immediate = kWidth});
  d.bind(op, d.permute(std::move(elements)));
}

/// The target holds poison until the wait.
static void decodeAsyncCopy(Decoder &d, AsyncCopyOp op) {
  auto count = static_cast<uint32_t>(op.getCount());
  auto runFrom = [&](Value first) {
    Slot starts = d.splat(d.slotOf(first), count);
    return d.compute("arith.addi", kIndex, starts, coordinates(d, count, 0),
                     count);
  };
  std::vector<Slot> subscripts;
  for (Value index : op.getIndices().drop_back())
    subscripts.push_back(d.splat(d.slotOf(index), count));
  subscripts.push_back(runFrom(op.getIndices().back()));
  Instruction load =
      access(d, handlers::loadLanes, op.getSource(), std::move(subscripts));
  load.lanes = count;
  Slot values = d.produce(std::move(load));

  Slot positions = runFrom(op.getIndex());
  Instruction store =
      access(d, handlers::storeLanes, op.getTarget(), {positions});
  store.lanes = count;
  store.a = d.poison(count);
  d.emit(store);

  std::vector<Slot> kept = d.laneSlots(op.getTarget());
  auto keep = [&](Slot first) {
    llvm::append_range(kept, llvm::seq(first, first + count));
    return static_cast<Slot>(kept.size() - count);
  };
  store.memref.first = 0;
  store.list = {keep(positions)};
  store.a = keep(values);
  d.emit({.handler = handlers::defer, .list = std::move(kept)});
  d.emit(std::move(store));
}

static void decodeAsyncWait(Decoder &d, AsyncWaitOp) {
  d.emit({.handler = handlers::runDeferred});
}

void addMatrixUnitOps(OpTable &table) {
  table.addAll(decodeContract, decodeLoadFragments, decodeAsyncCopy,
               decodeAsyncWait);
}

} // namespace multiramp::interp
