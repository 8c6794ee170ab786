#include "lib/Interpreter/Decode/Decoder.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace multiramp::interp {

static constexpr uint64_t kMostLanesInVector = 1 << 20;
static constexpr uint64_t kMostLanesInFrame = 1 << 26;

static std::optional<NumberType> findElement(Type type) {
  if (type.isIndex())
    return kIndex;
  if (auto integer = dyn_cast<IntegerType>(type)) {
    if (integer.getWidth() == 0 || integer.getWidth() > 64)
      return std::nullopt;
    return NumberType{NumberFormat::Integer,
                      static_cast<uint8_t>(integer.getWidth())};
  }
  if (type.isF32())
    return NumberType{NumberFormat::F32, 32};
  if (type.isF64())
    return NumberType{NumberFormat::F64, 64};
  if (type.isF16() || type.isBF16())
    return NumberType{type.isF16() ? NumberFormat::F16 : NumberFormat::BF16,
                      16};
  return std::nullopt;
}

uint64_t countElements(ArrayRef<int64_t> shape) {
  uint64_t elements = 1;
  for (int64_t size : shape)
    elements = llvm::SaturatingMultiply<uint64_t>(elements, size);
  return elements;
}

static bool isSupported(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type))
    return memref.isStrided() && findElement(memref.getElementType());
  auto vector = dyn_cast<VectorType>(type);
  if (!vector)
    return findElement(type).has_value();
  return !vector.isScalable() &&
         countElements(vector.getShape()) <= kMostLanesInVector &&
         findElement(vector.getElementType());
}

NumberType elementOf(Type type) {
  return findElement(getElementTypeOrSelf(type)).value_or(kIndex);
}

uint32_t lanesOf(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getNumElements();
  if (auto memref = dyn_cast<MemRefType>(type))
    return Descriptor{0, static_cast<unsigned>(memref.getRank())}.lanes();
  return 1;
}

unsigned Linker::numberOf(FunctionOpInterface function) {
  auto [entry, isNew] = numbers.try_emplace(function, program.functions.size());
  if (isNew) {
    program.functions.emplace_back();
    pending.push_back(function);
  }
  return entry->second;
}

FailureOr<DecodedProgram> decodeProgram(FunctionOpInterface entry,
                                        const Options &options) {
  Linker linker(options);
  linker.numberOf(entry);
  while (!linker.pending.empty() && !linker.refused) {
    FunctionOpInterface next = linker.pending.pop_back_val();
    Decoder(linker, linker.program.functions[linker.numberOf(next)], next)
        .decodeFunction(next);
  }
  if (linker.refused)
    return failure();
  return std::move(linker.program);
}

static const OpTable &opTable() {
  static const OpTable table = [] {
    OpTable ops;
    for (auto add : {addAffineOps, addArithOps, addControlOps, addKernelOps,
                     addMatrixUnitOps, addMemoryOps, addRampOps, addShuffleOps,
                     addVectorOps, addViewOps})
      add(ops);
    return ops;
  }();
  return table;
}

Decoder::Decoder(Linker &linker, Function &function, Operation *origin)
    : linker(linker), function(function) {
  moveTo(origin);
}

void Decoder::moveTo(Operation *op) {
  currentSite = linker.program.sites.size();
  linker.program.sites.push_back(op);
}

void Decoder::refuse(const Twine &reason) {
  Operation *op = linker.program.sites[currentSite];
  if (!std::exchange(linker.refused, true))
    emitError(op->getLoc()) << "'" << op->getName() << "' " << reason;
}

bool Decoder::accept(TypeRange types) {
  for (Type type : types)
    if (!isSupported(type))
      refuse(llvm::formatv("has the type '{0}', which the interpreter cannot "
                           "hold",
                           type));
  return !linker.refused;
}

void Decoder::decodeFunction(FunctionOpInterface op) {
  if (op.isExternal())
    return refuse("has no body to interpret: @" + op.getName());
  Block &body = op.front();
  if (!accept(body.getArgumentTypes()))
    return;
  op.walk([&](memref::AllocaOp buffer) {
    stackScopes.insert(
        buffer->getParentWithTrait<OpTrait::AutomaticAllocationScope>());
  });

  define(body.getArguments().take_front(op.getArgumentTypes().size()));
  bool isKernel = isa<gpu::GPUFuncOp>(op);
  if (isKernel)
    decodeKernelEntry(*this, op);
  decodeBody(body);
  if (isKernel)
    emit({.handler = handlers::releaseStack, .a = constant(0)});

  moveTo(&body.back());
  if (!isa<func::ReturnOp, gpu::ReturnOp>(body.back()))
    return refuse("is not an op that the interpreter knows");
  emit({.handler = handlers::exit,
        .list = laneSlots(body.back().getOperands())});
}

void Decoder::decodeBody(Block &block) {
  Slot mark = kNoSlot;
  if (stackScopes.contains(block.getParentOp()))
    mark = produce({.handler = handlers::markStack});
  for (Operation &op : block.without_terminator())
    if (!linker.refused)
      decode(&op);
  if (mark != kNoSlot)
    emit({.handler = handlers::releaseStack, .a = mark});
}

void Decoder::decode(Operation *op) {
  llvm::SaveAndRestore outer(currentSite);
  moveTo(op);
  if (!accept(op->getResultTypes()))
    return;
  if (const OpTable::Entry *entry = opTable().find(op))
    (*entry)(*this, op);
  else if (!decodeElementwise(*this, op))
    refuse("is not an op that the interpreter knows");
}

Slot Decoder::reserve(uint64_t lanes) {
  if (function.frameLanes + lanes > kMostLanesInFrame) {
    refuse("is in a function whose values are too large for the interpreter");
    return 0;
  }
  return std::exchange(function.frameLanes, function.frameLanes + lanes);
}

Slot Decoder::define(Value value) {
  return slots[value] = reserve(lanesOf(value.getType()));
}

Slot Decoder::define(ValueRange values) {
  Slot first = function.frameLanes;
  for (Value value : values)
    define(value);
  return first;
}

void Decoder::bind(ValueRange values, Slot first) {
  for (Value value : values) {
    bind(value, first);
    first += lanesOf(value.getType());
  }
}

Slot Decoder::slotOf(Value value) const {
  return value ? slots.lookup(value) : kNoSlot;
}

Slot Decoder::indexSlot(OpFoldResult index) {
  if (auto value = dyn_cast<Value>(index))
    return slotOf(value);
  return constant(cast<IntegerAttr>(cast<Attribute>(index)).getInt());
}

std::vector<Slot> Decoder::laneSlots(ValueRange values) const {
  std::vector<Slot> all;
  for (Value value : values) {
    size_t start = all.size();
    all.resize(start + lanesOf(value.getType()));
    std::iota(all.begin() + start, all.end(), slotOf(value));
  }
  return all;
}

Descriptor Decoder::descriptorOf(Value memref) const {
  return {slotOf(memref),
          static_cast<unsigned>(cast<MemRefType>(memref.getType()).getRank())};
}

Slot Decoder::constant(int64_t bits) {
  auto [entry, isNew] = scalarConstants.try_emplace(bits);
  if (isNew)
    entry->second = constants(bits);
  return entry->second;
}

Slot Decoder::constants(ArrayRef<int64_t> bits, Taint taint) {
  Slot first = reserve(bits.size());
  for (Slot k = 0; k < bits.size(); ++k)
    function.constants.push_back({first + k, {bits[k], taint}});
  return first;
}

Slot Decoder::poison(uint32_t lanes) {
  return constants(std::vector<int64_t>(lanes), currentSite);
}

size_t Decoder::emit(Instruction instruction) {
  instruction.site = currentSite;
  function.code.push_back(std::move(instruction));
  return position() - 1;
}

Slot Decoder::produce(Instruction instruction) {
  Slot result = instruction.result = reserve(instruction.lanes);
  emit(std::move(instruction));
  return result;
}

int64_t Decoder::distanceTo(size_t target) const {
  return static_cast<int64_t>(target) - static_cast<int64_t>(position());
}

void Decoder::land(size_t from) {
  function.code[from].immediate = -distanceTo(from);
}

Slot Decoder::permute(std::vector<Slot> sources) {
  auto isGap = [](Slot a, Slot b) { return b != a + 1; };
  if (llvm::adjacent_find(sources, isGap) == sources.end())
    return sources.empty() ? 0 : sources.front();
  auto lanes = static_cast<uint32_t>(sources.size());
  return produce({.handler = handlers::permute,
                  .lanes = lanes,
                  .list = std::move(sources)});
}

Slot Decoder::splat(Slot scalar, uint32_t lanes) {
  return permute(std::vector<Slot>(lanes, scalar));
}

void Decoder::assign(Slot first, std::vector<Slot> sources) {
  auto lanes = static_cast<uint32_t>(sources.size());
  bool readsOverwritten = false;
  for (Slot k = 0; k < lanes; ++k)
    readsOverwritten |= sources[k] >= first && sources[k] < first + k;
  if (readsOverwritten) {
    Slot copy = produce({.handler = handlers::permute,
                         .lanes = lanes,
                         .list = std::move(sources)});
    emit({.handler = handlers::copy,
          .result = first,
          .a = copy,
          .lanes = lanes});
  } else if (lanes != 0) {
    emit({.handler = handlers::permute,
          .result = first,
          .list = std::move(sources)});
  }
}

Slot Decoder::compute(StringRef name, NumberType type, Slot a, Slot b,
                      uint32_t lanes, uint8_t flags) {
  Handler handler = type.isFloat() ? handlers::findFloatOp(name)
                                   : handlers::findIntegerOp(name);
  if (!handler)
    refuse("needs '" + name + "' on a type that it does not take");
  return produce({.handler = handler,
                  .a = a,
                  .b = b,
                  .lanes = lanes,
                  .type = type,
                  .resultType = type,
                  .flags = flags});
}

Slot Decoder::compare(unsigned relations, Slot a, Slot b, uint32_t lanes,
                      uint8_t flags) {
  return produce({.handler = handlers::findIntegerOp("arith.cmpi"),
                  .a = a,
                  .b = b,
                  .lanes = lanes,
                  .flags = flags,
                  .immediate = relations});
}

Slot Decoder::select(Slot condition, Slot a, Slot b, uint32_t lanes) {
  return produce({.handler = handlers::select,
                  .a = condition,
                  .b = a,
                  .c = b,
                  .lanes = lanes});
}

Slot Decoder::multiplySaturating(Slot a, Slot b) {
  Slot low = multiply(a, b);
  Slot high = produce({.handler = handlers::signedHighProduct, .a = a, .b = b});
  Slot isSmall = compare(Equal, high, constant(0));
  Slot fits = both(isSmall, compare(Greater | Equal, low, constant(0)));
  return select(fits, low, constant(INT64_MAX));
}

void Decoder::require(Slot condition, StringRef text,
                      std::vector<Slot> details) {
  emit({.handler = handlers::require,
        .a = condition,
        .list = std::move(details),
        .text = text});
}

void Decoder::branch(Slot condition, function_ref<void()> ifTrue,
                     function_ref<void()> ifFalse) {
  size_t skip = emit({.handler = handlers::jumpUnless, .a = condition});
  ifTrue();
  if (ifFalse) {
    land(std::exchange(skip, emit({.handler = handlers::jump})));
    ifFalse();
  }
  land(skip);
}

} // namespace multiramp::interp
