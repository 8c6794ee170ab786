// The vector ops of the mr dialect.

#include "lib/Interpreter/Decode/Idioms.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace multiramp::interp {

/// An index whose overflow is defined.
static constexpr NumberType kWrappingIndex = {NumberFormat::Integer, 64};

static void decodeRamp(Decoder &d, RampOp op) {
  Shape shape = op.getType().getShape();
  uint32_t lanes = lanesOf(op.getType());
  auto add = [&](Slot a, Slot b) {
    return d.compute("arith.addi", kWrappingIndex, a, b, lanes);
  };

  Slot sum = d.splat(d.slotOf(op.getBase()), lanes);
  SmallVector<int64_t> fixed(op.getStaticStrides());
  std::vector<Slot> dynamic = d.laneSlots(op.getDynamicStrides());
  for (size_t k = 0, next = 0; k < shape.size(); ++k) {
    if (!ShapedType::isDynamic(fixed[k]))
      continue;
    fixed[k] = 0;
    sum = add(sum,
              d.compute("arith.muli", kWrappingIndex, coordinates(d, shape, k),
                        d.splat(dynamic[next++], lanes), lanes));
  }
  d.bind(op, add(sum, d.constants(enumerateRamp<int64_t>(0, shape, fixed))));
}

static Instruction accessLanes(Decoder &d, Handler handler,
                               AccessOpInterface op, Slot values) {
  uint32_t lanes = lanesOf(op.getVectorType());
  std::vector<Slot> subscripts;
  for (Value subscript : op.getSubscripts())
    subscripts.push_back(isa<VectorType>(subscript.getType())
                             ? d.slotOf(subscript)
                             : d.splat(d.slotOf(subscript), lanes));
  Instruction instruction =
      access(d, handler, op.getMemref(), std::move(subscripts));
  instruction.a = values;
  instruction.b = d.slotOf(op.getMask());
  instruction.lanes = lanes;
  return instruction;
}

static void decodeLoad(Decoder &d, LoadOp op) {
  Slot zeros =
      op.getMask() ? d.splat(d.constant(0), lanesOf(op.getType())) : kNoSlot;
  d.bind(op, d.produce(accessLanes(d, handlers::loadLanes, op, zeros)));
}

static void decodeStore(Decoder &d, StoreOp op) {
  d.emit(accessLanes(d, handlers::storeLanes, op, d.slotOf(op.getValue())));
}

static void decodeAccumulate(Decoder &d, AccumulateOp op) {
  NumberType type = elementOf(op.getVectorType());
  d.emit(accessLanes(d, handlers::updateLanes, op, d.slotOf(op.getValue())));
  Slot operands = d.reserve(2);
  d.compute(combinerName(op.getKind(), type), type, operands, operands + 1, 1,
            flagsOf(op.getFastmath()));
}

static void decodeReduce(Decoder &d, ReduceOp op) {
  d.bind(op, reduce(d, op.getKind(), op.getValue(), d.slotOf(op.getAcc()),
                    op.getDims(), flagsOf(op.getFastmath())));
}

static void decodeScan(Decoder &d, ScanOp op) {
  VectorType type = op.getValue().getType();
  NumberType element = elementOf(type);
  SmallVector<int64_t> strides = computeStrides(type.getShape());
  SmallVector<int64_t> others(type.getShape());
  int64_t length = std::exchange(others[op.getDim()], 1);

  std::vector<Slot> totals(lanesOf(type));
  Slot total = d.slotOf(op.getAcc());
  for (int64_t k = 0; k < length; ++k) {
    std::vector<Slot> lanes =
        enumerateRamp<Slot>(k * strides[op.getDim()], others, strides);
    std::vector<Slot> terms = lanes;
    for (Slot &term : terms)
      term += d.slotOf(op.getValue());
    Slot next = d.compute(combinerName(op.getKind(), element), element, total,
                          d.permute(std::move(terms)), lanes.size(),
                          flagsOf(op.getFastmath()));
    for (auto [position, lane] : llvm::enumerate(lanes))
      totals[lane] = (op.getExclusive() ? total : next) + position;
    total = next;
  }
  d.bind(op.getResult(), d.permute(std::move(totals)));
  d.bind(op.getTotal(), total);
}

static void decodeLookup(Decoder &d, LookupOp op) {
  uint32_t lanes = lanesOf(op.getType());
  // A narrow integer is kept sign-extended, so its low bits are an index's too.
  Slot last = d.splat(d.constant(lanesOf(op.getTable().getType()) - 1), lanes);
  Slot positions = d.compute("arith.andi", kWrappingIndex,
                             d.slotOf(op.getIndices()), last, lanes);
  std::vector<Slot> picked(lanes);
  for (uint32_t lane = 0; lane < lanes; ++lane)
    picked[lane] = d.produce({.handler = handlers::extractAt,
                              .a = d.slotOf(op.getTable()),
                              .b = positions + lane,
                              .lanes = 1});
  d.bind(op, d.permute(std::move(picked)));
}

static void decodeDot(Decoder &d, DotOp op) {
  VectorType narrow = op.getLhs().getType();
  NumberType wide = elementOf(op.getType());
  auto extend = [&](Value value, bool isUnsigned) {
    return d.produce({.handler = handlers::findIntegerOp(
                          isUnsigned ? "arith.extui" : "arith.extsi"),
                      .a = d.slotOf(value),
                      .lanes = lanesOf(narrow),
                      .type = elementOf(narrow),
                      .resultType = wide});
  };
  Slot lhs = extend(op.getLhs(), op.getLhsUnsigned());
  Slot rhs = extend(op.getRhs(), op.getRhsUnsigned());
  Slot products = d.compute("arith.muli", wide, lhs, rhs, lanesOf(narrow));

  SmallVector<int64_t> strides = computeStrides(narrow.getShape());
  int64_t step = strides[op.getDim()];
  strides[op.getDim()] *= op.getGroupSize();
  Slot sum = d.slotOf(op.getAcc());
  for (int64_t k = 0; k < op.getGroupSize(); ++k) {
    Slot terms = d.permute(enumerateRamp<Slot>(
        products + (k * step), op.getType().getShape(), strides));
    sum = d.compute("arith.addi", wide, sum, terms, lanesOf(op.getType()));
  }
  d.bind(op, sum);
}

static void decodeContribution(Decoder &d, ContributionOp op) {
  d.bind(op, d.slotOf(op.getValue()));
}

void addRampOps(OpTable &table) {
  table.addAll(decodeRamp, decodeLoad, decodeStore, decodeAccumulate,
               decodeReduce, decodeScan, decodeLookup, decodeDot,
               decodeContribution);
}

} // namespace multiramp::interp
