// arith, math and ub.

#include "lib/Interpreter/Decode/Idioms.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"

#include <cstring>

using namespace mlir;

namespace multiramp::interp {

std::optional<std::vector<int64_t>> bitsOf(Attribute attribute) {
  if (auto integer = dyn_cast<IntegerAttr>(attribute))
    return std::vector{integer.getValue().getSExtValue()};
  if (auto real = dyn_cast<FloatAttr>(attribute))
    return std::vector{real.getValue().bitcastToAPInt().getSExtValue()};
  std::vector<int64_t> bits;
  if (auto integers = dyn_cast<DenseIntElementsAttr>(attribute)) {
    for (const APInt &element : integers)
      bits.push_back(element.getSExtValue());
  } else if (auto reals = dyn_cast<DenseFPElementsAttr>(attribute)) {
    for (const APFloat &element : reals)
      bits.push_back(element.bitcastToAPInt().getSExtValue());
  } else if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute)) {
    NumberType element = elementOf(resource.getElementType());
    ArrayRef<char> bytes = resource.getData();
    if (std::ssize(bytes) != element.bytes() * resource.getNumElements())
      return std::nullopt;
    for (size_t at = 0; at < bytes.size(); at += element.bytes()) {
      int64_t stored = 0;
      std::memcpy(&stored, &bytes[at], element.bytes());
      bits.push_back(element.wrap(stored));
    }
  } else {
    return std::nullopt;
  }
  return bits;
}

uint8_t flagsOf(arith::FastMathFlags flags) {
  return (bitEnumContainsAny(flags, arith::FastMathFlags::nnan) ? NoNaNs : 0) |
         (bitEnumContainsAny(flags, arith::FastMathFlags::ninf) ? NoInfinities
                                                                : 0);
}

static uint8_t flagsOf(Operation *op) {
  if (auto real = dyn_cast<arith::ArithFastMathInterface>(op)) {
    arith::FastMathFlagsAttr flags = real.getFastMathFlagsAttr();
    return flags ? flagsOf(flags.getValue()) : 0;
  }
  if (auto integer = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    return (integer.hasNoSignedWrap() ? NoSignedWrap : 0) |
           (integer.hasNoUnsignedWrap() ? NoUnsignedWrap : 0);
  return op->hasAttr("isExact") ? Exact : 0;
}

StringRef combinerName(vector::CombiningKind kind, NumberType type) {
  using enum vector::CombiningKind;
  switch (kind) {
  case ADD:
    return type.isFloat() ? "arith.addf" : "arith.addi";
  case MUL:
    return type.isFloat() ? "arith.mulf" : "arith.muli";
  case MINUI:
    return "arith.minui";
  case MINSI:
    return "arith.minsi";
  case MINNUMF:
    return "arith.minnumf";
  case MINIMUMF:
    return "arith.minimumf";
  case MAXUI:
    return "arith.maxui";
  case MAXSI:
    return "arith.maxsi";
  case MAXNUMF:
    return "arith.maxnumf";
  case MAXIMUMF:
    return "arith.maximumf";
  case AND:
    return "arith.andi";
  case OR:
    return "arith.ori";
  case XOR:
    return "arith.xori";
  }
  llvm_unreachable("every kind has a case");
}

StringRef combinerName(arith::AtomicRMWKind kind) {
  using enum arith::AtomicRMWKind;
  static const std::map<arith::AtomicRMWKind, StringRef> names = {
      {addf, "arith.addf"},         {addi, "arith.addi"},
      {andi, "arith.andi"},         {assign, ""},
      {maximumf, "arith.maximumf"}, {maxnumf, "arith.maxnumf"},
      {maxs, "arith.maxsi"},        {maxu, "arith.maxui"},
      {minimumf, "arith.minimumf"}, {minnumf, "arith.minnumf"},
      {mins, "arith.minsi"},        {minu, "arith.minui"},
      {mulf, "arith.mulf"},         {muli, "arith.muli"},
      {ori, "arith.ori"},           {xori, "arith.xori"}};
  return names.at(kind);
}

static Handler findHandler(StringRef name) {
  Handler handler = handlers::findIntegerOp(name);
  return handler ? handler : handlers::findFloatOp(name);
}

/// Defines `result` as `handler` applied to the operands of its op.
static void apply(Decoder &d, Value result, Handler handler,
                  int64_t immediate = 0, uint8_t flags = 0) {
  Operation *op = result.getDefiningOp();
  auto operand = [&](unsigned k) {
    return k < op->getNumOperands() ? d.slotOf(op->getOperand(k)) : kNoSlot;
  };
  d.emit({.handler = handler,
          .result = d.define(result),
          .a = operand(0),
          .b = operand(1),
          .c = operand(2),
          .lanes = lanesOf(result.getType()),
          .type = elementOf(op->getOperand(0).getType()),
          .resultType = elementOf(result.getType()),
          .flags = static_cast<uint8_t>(
              flags | flagsOf(op) | (d.linker.options.isLowered ? Lowered : 0)),
          .immediate = immediate});
}

bool decodeElementwise(Decoder &d, Operation *op) {
  Handler handler = findHandler(op->getName().getStringRef());
  if (!handler || !op->isRegistered())
    return false;
  // Some casts also take memrefs, and would have to convert all the elements.
  if (isa<MemRefType>(op->getResult(0).getType()))
    d.refuse("cannot be interpreted on a memref");
  apply(d, op->getResult(0), handler);
  return true;
}

static void decodeConstant(Decoder &d, arith::ConstantOp op) {
  std::optional<std::vector<int64_t>> bits = bitsOf(op.getValue());
  if (!bits || isa<MemRefType>(op.getType()))
    return d.refuse("has a kind of value that the interpreter cannot read");
  d.bind(op, d.constants(*bits));
}

static void decodePoison(Decoder &d, ub::PoisonOp op) {
  d.bind(op, d.poison(lanesOf(op.getType())));
}

static void decodeCompareIntegers(Decoder &d, arith::CmpIOp op) {
  // In the order of the predicates: eq, ne, then slt, sle, sgt and sge, and
  // those four again as unsigned.
  constexpr std::array<int, 4> orders = {Less, Less | Equal, Greater,
                                         Greater | Equal};
  auto predicate = static_cast<size_t>(op.getPredicate());
  int equality =
      op.getPredicate() == arith::CmpIPredicate::eq ? +Equal : Less | Greater;
  apply(d, op, findHandler("arith.cmpi"),
        predicate < 2 ? equality : orders[(predicate - 2) % 4],
        op.getPredicate() >= arith::CmpIPredicate::ult ? Unsigned : 0);
}

static void decodeCompareFloats(Decoder &d, arith::CmpFOp op) {
  using enum arith::CmpFPredicate;
  static const std::map<arith::CmpFPredicate, int> relations = {
      {AlwaysFalse, 0},
      {OEQ, Equal},
      {OGT, Greater},
      {OGE, Greater | Equal},
      {OLT, Less},
      {OLE, Less | Equal},
      {ONE, Less | Greater},
      {ORD, Less | Equal | Greater},
      {UEQ, Unordered | Equal},
      {UGT, Unordered | Greater},
      {UGE, Unordered | Greater | Equal},
      {ULT, Unordered | Less},
      {ULE, Unordered | Less | Equal},
      {UNE, Unordered | Less | Greater},
      {UNO, Unordered},
      {AlwaysTrue, Unordered | Less | Equal | Greater}};
  apply(d, op, findHandler("arith.cmpf"), relations.at(op.getPredicate()));
}

static void decodeSelect(Decoder &d, arith::SelectOp op) {
  uint32_t lanes = lanesOf(op.getType());
  Slot condition = d.slotOf(op.getCondition());
  if (!isa<VectorType>(op.getCondition().getType()))
    condition = d.splat(condition, lanes);
  d.bind(op, d.select(condition, d.slotOf(op.getTrueValue()),
                      d.slotOf(op.getFalseValue()), lanes));
}

static void decodeTruncateFloat(Decoder &d, arith::TruncFOp op) {
  if (op.getRoundingmode().value_or(arith::RoundingMode::to_nearest_even) !=
      arith::RoundingMode::to_nearest_even)
    return d.refuse("has a rounding mode other than to_nearest_even");
  decodeElementwise(d, op);
}

static void decodeAddExtended(Decoder &d, arith::AddUIExtendedOp op) {
  apply(d, op.getSum(), findHandler("arith.addi"));
  apply(d, op.getOverflow(), handlers::carry);
}

template <typename OpT, Handler High>
static void decodeMultiplyExtended(Decoder &d, OpT op) {
  apply(d, op.getLow(), findHandler("arith.muli"));
  apply(d, op.getHigh(), High);
}

static void decodeSinCos(Decoder &d, math::SincosOp op) {
  apply(d, op.getSin(), findHandler("math.sin"));
  apply(d, op.getCos(), findHandler("math.cos"));
}

static void decodeFma(Decoder &d, vector::FMAOp op) {
  apply(d, op, findHandler("math.fma"));
}

void addArithOps(OpTable &table) {
  table.addAll(decodeConstant, decodePoison, decodeCompareIntegers,
               decodeCompareFloats, decodeSelect, decodeTruncateFloat,
               decodeAddExtended,
               decodeMultiplyExtended<arith::MulSIExtendedOp,
                                      handlers::signedHighProduct>,
               decodeMultiplyExtended<arith::MulUIExtendedOp,
                                      handlers::unsignedHighProduct>,
               decodeSinCos, decodeFma);
}

} // namespace multiramp::interp
