// The vector ops that compute, or touch memory.

#include "lib/Interpreter/Decode/Idioms.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace multiramp::interp {

/// The shape that a vector of rank 0 is treated as having.
static constexpr std::array<int64_t, 1> kOneLane = {1};

Slot coordinates(Decoder &d, Shape shape, size_t dimension) {
  SmallVector<int64_t> strides(shape.size());
  strides[dimension] = 1;
  return d.constants(enumerateRamp<int64_t>(0, shape, strides));
}

static void decodeStep(Decoder &d, vector::StepOp op) {
  d.bind(op, coordinates(d, op.getType().getShape(), 0));
}

static void defineMask(Decoder &d, TypedValue<VectorType> mask,
                       ArrayRef<Slot> bounds) {
  uint32_t lanes = lanesOf(mask.getType());
  Shape shape = mask.getType().getRank() == 0 ? Shape(kOneLane)
                                              : mask.getType().getShape();
  Slot result = kNoSlot;
  for (size_t k = 0; k < shape.size(); ++k) {
    Slot positions = coordinates(d, shape, k);
    Slot below = d.compare(Less, positions, d.splat(bounds[k], lanes), lanes);
    result = k == 0 ? below
                    : d.compute("arith.andi", kBoolean, result, below, lanes);
  }
  d.bind(mask, result);
}

static void decodeCreateMask(Decoder &d, vector::CreateMaskOp op) {
  defineMask(d, op.getResult(), d.laneSlots(op.getOperands()));
}

static void decodeConstantMask(Decoder &d, vector::ConstantMaskOp op) {
  defineMask(d, op.getResult(),
             llvm::map_to_vector(op.getMaskDimSizes(), [&](int64_t bound) {
               return d.constant(bound);
             }));
}

Slot reduce(Decoder &d, vector::CombiningKind kind, Value value, Slot acc,
            Shape dimensions, uint8_t flags) {
  Shape shape = cast<VectorType>(value.getType()).getShape();
  SmallVector<int64_t> strides = computeStrides(shape);
  SmallVector<int64_t> kept(shape);
  SmallVector<int64_t> reduced(shape.size(), 1);
  for (int64_t k : dimensions)
    std::swap(kept[k], reduced[k]);

  NumberType type = elementOf(value.getType());
  for (Slot first : enumerateRamp(d.slotOf(value), reduced, strides)) {
    std::vector<Slot> lanes = enumerateRamp(first, kept, strides);
    uint32_t count = lanes.size();
    Slot slice = d.permute(std::move(lanes));
    acc = acc == kNoSlot ? slice
                         : d.compute(combinerName(kind, type), type, acc, slice,
                                     count, flags);
  }
  return acc;
}

static void decodeReduction(Decoder &d, vector::ReductionOp op) {
  Slot acc = d.slotOf(op.getAcc());
  // LLVM's lowering starts a float sum from +0.0, which is not the identity.
  if (!op.getAcc() && op.getKind() == vector::CombiningKind::ADD)
    acc = d.constant(0);
  auto dimensions =
      llvm::to_vector(llvm::seq<int64_t>(op.getSourceVectorType().getRank()));
  d.bind(op, reduce(d, op.getKind(), op.getVector(), acc, dimensions,
                    flagsOf(op.getFastmath())));
}

static void decodeMultiReduction(Decoder &d, vector::MultiDimReductionOp op) {
  SmallVector<int64_t> dimensions(op.getReductionDims());
  llvm::sort(dimensions);
  dimensions.erase(llvm::unique(dimensions), dimensions.end());
  d.bind(op, reduce(d, op.getKind(), op.getSource(), d.slotOf(op.getAcc()),
                    dimensions, 0));
}

/// Completes `what` with the distance of each lane from its subscripts.
static Slot transferAt(Decoder &d, Handler handler, const Transfer &what,
                       Slot distances) {
  Instruction instruction = access(d, handler, what.memref, what.subscripts);
  instruction.a = what.stored == kNoSlot ? what.passThrough : what.stored;
  instruction.b = what.mask;
  instruction.c = distances;
  instruction.lanes = lanesOf(what.type);
  instruction.immediate = static_cast<int64_t>(what.alignment.value_or(0));
  return d.produce(std::move(instruction));
}

Slot transfer(Decoder &d, const Transfer &what) {
  Descriptor memref = d.descriptorOf(what.memref);
  Shape shape = what.type.getShape();
  uint32_t lanes = lanesOf(what.type);
  NumberType type = elementOf(what.type);
  if (lanes > 1 && type.width != type.bytes() * 8)
    d.refuse("packs its lanes into bits, but in memory each takes whole bytes");
  if (shape.size() > std::max(memref.rank, 1U))
    d.refuse("has more dimensions than its memref");
  if (d.linker.refused)
    return 0;

  // The innermost dimension is dense, whatever the memref's stride.
  Slot distances = coordinates(d, shape.empty() ? Shape(kOneLane) : shape,
                               shape.empty() ? 0 : shape.size() - 1);
  for (size_t k = 0; k + 1 < shape.size(); ++k) {
    Slot stride = d.splat(memref.stride(memref.rank - shape.size() + k), lanes);
    Slot rows = d.compute("arith.muli", kIndex, coordinates(d, shape, k),
                          stride, lanes);
    distances = d.compute("arith.addi", kIndex, distances, rows, lanes);
  }
  return transferAt(
      d, what.stored == kNoSlot ? handlers::loadRun : handlers::storeRun, what,
      distances);
}

template <typename OpT>
static Transfer transferOf(Decoder &d, OpT op) {
  Transfer what = {.memref = op.getBase(),
                   .type = op.getVectorType(),
                   .alignment = op.getAlignment()};
  if constexpr (requires { op.getOffsets(); })
    what.subscripts = d.laneSlots(op.getOffsets());
  else
    what.subscripts = d.laneSlots(op.getIndices());
  if constexpr (requires { op.getMask(); })
    what.mask = d.slotOf(op.getMask());
  if constexpr (requires { op.getPassThru(); })
    what.passThrough = d.slotOf(op.getPassThru());
  if constexpr (requires { op.getValueToStore(); })
    what.stored = d.slotOf(op.getValueToStore());
  return what;
}

template <typename OpT>
static void decodeTransfer(Decoder &d, OpT op) {
  d.bind(op->getResults(), transfer(d, transferOf(d, op)));
}

template <typename OpT, Handler Move>
static void decodeIndexed(Decoder &d, OpT op) {
  d.bind(op->getResults(),
         transferAt(d, Move, transferOf(d, op), d.slotOf(op.getIndices())));
}

static void decodeCompressStore(Decoder &d, vector::CompressStoreOp op) {
  Transfer what = transferOf(d, op);
  Slot one = d.constant(1);
  Slot count = d.constant(0);
  std::vector<Slot> distances(lanesOf(what.type));
  for (auto [lane, distance] : llvm::enumerate(distances)) {
    distance = count;
    count = d.select(what.mask + lane, d.add(count, one), count);
  }
  transferAt(d, handlers::scatter, what, d.permute(std::move(distances)));
}

void addVectorOps(OpTable &table) {
  table.addAll(decodeStep, decodeCreateMask, decodeConstantMask,
               decodeReduction, decodeMultiReduction, decodeCompressStore,
               decodeTransfer<vector::LoadOp>, decodeTransfer<vector::StoreOp>,
               decodeTransfer<vector::MaskedLoadOp>,
               decodeTransfer<vector::MaskedStoreOp>,
               decodeIndexed<vector::GatherOp, handlers::gather>,
               decodeIndexed<vector::ScatterOp, handlers::scatter>);
}

} // namespace multiramp::interp
