// Launches and what runs inside them: gpu, and what the mr dialect adds to it.

#include "lib/Interpreter/Decode/Idioms.h"
#include "lib/Interpreter/Execute/Executor.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;

namespace multiramp::interp {

static Slot allocateAttribution(Decoder &d, Value attribution) {
  auto type = cast<MemRefType>(attribution.getType());
  if (type.hasStaticShape())
    return allocate(d, handlers::allocateStack, type, {});
  d.refuse("has workgroup or private memory of a dynamic size");
  return 0;
}

void decodeKernelEntry(Decoder &d, FunctionOpInterface kernel) {
  auto op = cast<gpu::GPUFuncOp>(kernel);
  d.define(op.getWorkgroupAttributions());
  for (Value attribution : op.getPrivateAttributions())
    d.bind(attribution, allocateAttribution(d, attribution));
}

/// A function that returns all of a group's memory.
static unsigned decodeGroupSetup(Linker &linker, gpu::GPUFuncOp kernel) {
  unsigned number = linker.program.functions.size();
  Decoder d(linker, linker.program.functions.emplace_back(), kernel);
  if (!d.accept(kernel.front().getArgumentTypes()))
    return number;
  for (Value attribution : kernel.getWorkgroupAttributions())
    d.bind(attribution, allocateAttribution(d, attribution));
  d.emit({.handler = handlers::exit,
          .list = d.laneSlots(kernel.getWorkgroupAttributions())});
  return number;
}

static void decodeLaunch(Decoder &d, gpu::LaunchFuncOp op) {
  auto kernel = d.linker.symbols.lookupNearestSymbolFrom<gpu::GPUFuncOp>(
      op, op.getKernel());
  if (!kernel || op.hasClusterSize())
    return d.refuse("must name a gpu.func, and have no clusters");
  std::vector<Slot> sizes =
      d.laneSlots({op.getGridSizeX(), op.getGridSizeY(), op.getGridSizeZ(),
                   op.getBlockSizeX(), op.getBlockSizeY(), op.getBlockSizeZ()});
  d.emit({.handler = handlers::requireSound, .list = sizes, .text = "a size"});
  for (auto [size, known] :
       llvm::zip(ArrayRef(sizes).drop_front(3),
                 kernel.getKnownBlockSize().value_or(ArrayRef<int32_t>()))) {
    Slot stated = d.constant(known);
    d.require(d.compare(Equal, size, stated),
              "has a group size of {} where the kernel says {}",
              {size, stated});
  }
  d.emit({.handler = handlers::launch,
          .a = d.permute(sizes),
          .b = decodeGroupSetup(d.linker, kernel),
          .immediate = d.linker.numberOf(kernel),
          .list = d.laneSlots(op.getKernelOperands())});
}

static Slot ask(Decoder &d, Query query,
                gpu::Dimension axis = gpu::Dimension::x) {
  return d.produce({.handler = handlers::query,
                    .immediate = query + static_cast<int64_t>(axis)});
}

template <typename OpT, Query What>
static void decodeQuery(Decoder &d, OpT op) {
  d.bind(op, ask(d, What, op.getDimension()));
}

static void decodeGlobalId(Decoder &d, gpu::GlobalIdOp op) {
  gpu::Dimension axis = op.getDimension();
  Slot group = ask(d, GroupId, axis);
  Slot first = d.multiply(group, ask(d, LocalSize, axis));
  d.bind(op, d.add(first, ask(d, LocalId, axis)));
}

static Slot subgroupSize(Decoder &d) {
  return d.constant(d.linker.options.subgroupSize);
}

static Slot laneId(Decoder &d) {
  Slot item = ask(d, LinearLocalId);
  return d.compute("arith.remui", kIndex, item, subgroupSize(d));
}

static Slot itemsInGroup(Decoder &d) {
  Slot row = ask(d, LocalSize, gpu::Dimension::x);
  Slot plane = d.multiply(row, ask(d, LocalSize, gpu::Dimension::y));
  return d.multiply(plane, ask(d, LocalSize, gpu::Dimension::z));
}

static void decodeLaneId(Decoder &d, gpu::LaneIdOp op) {
  d.bind(op, laneId(d));
}

static void decodeSubgroupSize(Decoder &d, gpu::SubgroupSizeOp op) {
  d.bind(op, subgroupSize(d));
}

static void decodeSubgroupId(Decoder &d, gpu::SubgroupIdOp op) {
  Slot item = ask(d, LinearLocalId);
  d.bind(op, d.compute("arith.divui", kIndex, item, subgroupSize(d)));
}

static void decodeSubgroupCount(Decoder &d, gpu::NumSubgroupsOp op) {
  Slot items = itemsInGroup(d);
  d.bind(op, d.compute("arith.ceildivui", kIndex, items, subgroupSize(d)));
}

static void decodeBarrier(Decoder &d, gpu::BarrierOp) {
  d.emit({.handler = handlers::exchange, .lanes = 0});
}

static Slot sourceLane(Decoder &d, gpu::ShuffleOp op) {
  Slot offset = d.slotOf(op.getOffset());
  switch (op.getMode()) {
  case gpu::ShuffleMode::XOR:
    return d.compute("arith.xori", kIndex, laneId(d), offset);
  case gpu::ShuffleMode::UP:
    return d.subtract(laneId(d), offset);
  case gpu::ShuffleMode::DOWN:
    return d.add(laneId(d), offset);
  case gpu::ShuffleMode::IDX:
    return offset;
  }
  llvm_unreachable("every mode has a case");
}

static void decodeShuffle(Decoder &d, gpu::ShuffleOp op) {
  Slot source = sourceLane(d, op);
  Slot isValid = d.compare(Less, source, d.slotOf(op.getWidth()), 1, Unsigned);
  d.bind(op.getValid(), isValid);
  d.bind(op.getShuffleResult(),
         d.produce({.handler = handlers::exchange,
                    .a = d.slotOf(op.getValue()),
                    .b = d.select(isValid, source, d.constant(-1)),
                    .lanes = lanesOf(op.getValue().getType()),
                    .immediate = d.linker.options.subgroupSize}));
}

static void decodeSubgroupItems(Decoder &d, SubgroupItemsOp op) {
  Slot item = ask(d, LinearLocalId);
  Slot first = d.subtract(item, laneId(d));
  Slot left = d.subtract(itemsInGroup(d), first);
  d.bind(op, d.compute("arith.minsi", kIndex, subgroupSize(d), left));
}

static void decodeSubgroupBarrier(Decoder &d, SubgroupBarrierOp) {
  d.emit({.handler = handlers::exchange,
          .lanes = 0,
          .immediate = d.linker.options.subgroupSize});
}

static void decodeCompareAndSwap(Decoder &d, CompareAndSwapOp op) {
  Slot old = loadElement(d, op.getMemref(), op.getIndices());
  d.branch(d.compare(Equal, old, d.slotOf(op.getExpected())), [&] {
    storeElement(d, d.slotOf(op.getDesired()), op.getMemref(), op.getIndices());
  });
  d.bind(op, old);
}

static void decodeCheck(Decoder &d, CheckOp op) {
  d.require(d.slotOf(op.getCondition()), op.getMessage(),
            d.laneSlots(op.getValues()));
}

/// Any split of the tiles is allowed. This one gives a body a range of several
/// tiles, and a range that does not start at zero.
static void decodeTileLaunch(Decoder &d, LaunchOp op) {
  auto body = d.linker.symbols.lookupNearestSymbolFrom<FunctionOpInterface>(
      op, op.getBodyAttr());
  auto callOn = [&](Slot first, Slot last) {
    std::vector<Slot> arguments = d.laneSlots(op.getCaptures());
    arguments.insert(arguments.end(), {first, last});
    d.branch(d.compare(Less, first, last), [&] {
      d.emit({.handler = handlers::call,
              .result = 0,
              .immediate = d.linker.numberOf(body),
              .list = arguments});
    });
  };
  Slot tiles = d.slotOf(op.getTiles());
  Slot split = d.compute("arith.divsi", kIndex, tiles, d.constant(3));
  callOn(d.constant(0), split);
  callOn(split, tiles);
}

static void decodeMaxGroups(Decoder &d, MaxGroupsOp op) {
  for (Value limit : op.getResults())
    d.bind(limit, d.constant(d.linker.options.maxGroupsOnAxis));
}

static void decodeIsAligned(Decoder &d, IsAlignedOp op) {
  auto type = cast<MemRefType>(op.getMemref().getType());
  auto alignment = static_cast<int64_t>(op.getBytes());
  Slot aligned = isMultiple(d, addressOf(d, op.getMemref()), alignment);
  for (auto [k, fixed] : llvm::enumerate(type.getStridesAndOffset().first)) {
    Slot bytes = d.multiply(d.descriptorOf(op.getMemref()).stride(k),
                            d.constant(elementOf(type).bytes()));
    if (fixed != 1)
      aligned = d.both(aligned, isMultiple(d, bytes, alignment));
  }
  d.bind(op, aligned);
}

void addKernelOps(OpTable &table) {
  table.addAll(decodeLaunch, decodeQuery<gpu::ThreadIdOp, LocalId>,
               decodeQuery<gpu::BlockIdOp, GroupId>,
               decodeQuery<gpu::BlockDimOp, LocalSize>,
               decodeQuery<gpu::GridDimOp, GroupCount>, decodeGlobalId,
               decodeLaneId, decodeSubgroupSize, decodeSubgroupId,
               decodeSubgroupCount, decodeBarrier, decodeShuffle,
               decodeSubgroupItems, decodeSubgroupBarrier, decodeCompareAndSwap,
               decodeCheck, decodeTileLaunch, decodeMaxGroups, decodeIsAligned);
}

} // namespace multiramp::interp
