// The memref ops that make, read, write and free buffers.

#include "lib/Interpreter/Decode/Idioms.h"

using namespace mlir;

namespace multiramp::interp {

static constexpr uint64_t kMostElementsInGlobal = 1 << 28;

Instruction access(Decoder &d, Handler handler, Value memref,
                   std::vector<Slot> subscripts) {
  return {.handler = handler,
          .type = elementOf(memref.getType()),
          .memref = d.descriptorOf(memref),
          .list = std::move(subscripts)};
}

/// Emits `instruction`, which finds a buffer, and completes its descriptor.
static Slot describeBuffer(Decoder &d, Instruction instruction, View view) {
  Descriptor found = {d.reserve(Descriptor().lanes())};
  instruction.memref = found;
  d.emit(std::move(instruction));
  view.allocation = found.allocation();
  view.base = found.base();
  return view.pack(d);
}

/// A dense view, except where the layout of `type` fixes something else.
static View layOut(Decoder &d, MemRefType type, ArrayRef<Slot> dynamicSizes) {
  View view = {.offset = d.constant(0)};
  view.makeDense(d, allSizes(d, type, dynamicSizes));
  if (type.getLayout().isIdentity())
    return view;
  auto [strides, offset] = type.getStridesAndOffset();
  if (ShapedType::isDynamic(offset) || offset < 0 ||
      llvm::any_of(strides, [](int64_t stride) { return stride < 0; }))
    d.refuse("has a layout whose strides or offset are dynamic or negative");
  view.offset = d.constant(offset);
  for (auto [slot, stride] : llvm::zip(view.strides, strides))
    slot = d.constant(stride);
  return view;
}

Slot allocate(Decoder &d, Handler handler, MemRefType type,
              ArrayRef<Slot> dynamicSizes, uint64_t alignment) {
  View view = layOut(d, type, dynamicSizes);
  Slot zero = d.constant(0);
  Slot one = d.constant(1);
  Slot elements = d.add(view.offset, one);
  for (auto [size, stride] : llvm::zip(view.sizes, view.strides)) {
    d.require(d.compare(Greater | Equal, size, zero), "has a size of {}",
              {size});
    elements = d.add(elements, d.multiply(d.subtract(size, one), stride));
  }
  for (Slot size : view.sizes)
    elements = d.select(d.compare(Equal, size, zero), zero, elements);
  Slot product = one;
  for (Slot size : view.sizes)
    product = d.multiplySaturating(product, size);
  elements = d.select(d.compare(Equal, product, d.constant(INT64_MAX)), product,
                      elements);
  d.emit({.handler = handlers::requireSound,
          .list = {elements},
          .text = "a size"});
  return describeBuffer(
      d,
      {.handler = handler,
       .a = elements,
       .type = elementOf(type),
       .flags = static_cast<uint8_t>(d.linker.options.isLowered ? Lowered : 0),
       .immediate = static_cast<int64_t>(alignment)},
      view);
}

template <typename OpT, Handler Allocator>
static void decodeAllocation(Decoder &d, OpT op) {
  d.bind(op,
         allocate(d, Allocator, op.getType(), d.laneSlots(op.getDynamicSizes()),
                  op.getAlignment().value_or(0)));
}

static void decodeDealloc(Decoder &d, memref::DeallocOp op) {
  d.emit(access(d, handlers::deallocate, op.getMemref(), {}));
}

static Global readGlobal(Decoder &d, memref::GlobalOp op) {
  Global global = {.site = d.site(),
                   .type = elementOf(op.getType()),
                   .alignment = op.getAlignment().value_or(0),
                   .isConstant = op.getConstant()};
  uint64_t elements = countElements(op.getType().getShape());
  if (op.isExternal() || !op.getType().getLayout().isIdentity() ||
      elements > kMostElementsInGlobal) {
    d.refuse("names a global that is external, not dense, or too large");
    return global;
  }
  global.elements = elements;
  if (op.isUninitialized())
    return global;
  if (std::optional<std::vector<int64_t>> bits = bitsOf(*op.getInitialValue()))
    global.initial = std::move(*bits);
  else
    d.refuse("names a global whose value the interpreter cannot read");
  return global;
}

static void decodeGetGlobal(Decoder &d, memref::GetGlobalOp op) {
  auto global = d.linker.symbols.lookupNearestSymbolFrom<memref::GlobalOp>(
      op, op.getNameAttr());
  std::vector<Global> &globals = d.linker.program.globals;
  auto [entry, isNew] = d.linker.numbers.try_emplace(global, globals.size());
  if (isNew)
    globals.push_back(readGlobal(d, global));
  d.bind(op, describeBuffer(d,
                            {.handler = handlers::addressGlobal,
                             .immediate = entry->second},
                            layOut(d, op.getType(), {})));
}

Slot loadElement(Decoder &d, Value memref, ValueRange subscripts) {
  return d.produce(access(d, handlers::load, memref, d.laneSlots(subscripts)));
}

void storeElement(Decoder &d, Slot value, Value memref, ValueRange subscripts) {
  Instruction store =
      access(d, handlers::store, memref, d.laneSlots(subscripts));
  store.a = value;
  d.emit(std::move(store));
}

static void decodeLoad(Decoder &d, memref::LoadOp op) {
  d.bind(op, loadElement(d, op.getMemref(), op.getIndices()));
}

static void decodeStore(Decoder &d, memref::StoreOp op) {
  storeElement(d, d.slotOf(op.getValue()), op.getMemref(), op.getIndices());
}

// Nothing runs between a load and a store, so the pair is atomic.

static void decodeAtomic(Decoder &d, memref::AtomicRMWOp op) {
  Slot old = loadElement(d, op.getMemref(), op.getIndices());
  Slot value = d.slotOf(op.getValue());
  if (StringRef name = combinerName(op.getKind()); !name.empty())
    value = d.compute(name, elementOf(op.getType()), old, value);
  storeElement(d, value, op.getMemref(), op.getIndices());
  d.bind(op, old);
}

static void decodeGenericAtomic(Decoder &d, memref::GenericAtomicRMWOp op) {
  Slot old = loadElement(d, op.getMemref(), op.getIndices());
  Block &body = op.getAtomicBody().front();
  d.bind(op.getCurrentValue(), old);
  d.decodeBody(body);
  storeElement(d, d.slotOf(body.back().getOperand(0)), op.getMemref(),
               op.getIndices());
  d.bind(op, old);
}

static void decodeCopy(Decoder &d, memref::CopyOp op) {
  Instruction copy = access(d, handlers::copyMemory, op.getSource(), {});
  Descriptor target = d.descriptorOf(op.getTarget());
  for (unsigned k = 0; k < target.rank; ++k)
    d.require(d.compare(Equal, copy.memref.size(k), target.size(k)),
              "copies a size of {} to a size of {}",
              {copy.memref.size(k), target.size(k)});
  copy.a = target.first;
  d.emit(std::move(copy));
}

void addMemoryOps(OpTable &table) {
  table.addAll(decodeAllocation<memref::AllocOp, handlers::allocateHeap>,
               decodeAllocation<memref::AllocaOp, handlers::allocateStack>,
               decodeDealloc, decodeGetGlobal, decodeLoad, decodeStore,
               decodeAtomic, decodeGenericAtomic, decodeCopy,
               decodeNothing<memref::PrefetchOp>);
}

} // namespace multiramp::interp
