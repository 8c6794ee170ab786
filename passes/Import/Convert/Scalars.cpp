// Ops that are another spelling of one in `arith`, `math` or `ub`.

#include "passes/Import/Convert/Convert.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;

/// With the operands and the result type of `op`.
static Value createAs(OpBuilder &b, Operation *op, StringRef name) {
  OperationState state(op->getLoc(), name);
  state.addOperands(op->getOperands());
  state.addTypes(op->getResultTypes());
  return b.create(state)->getResult(0);
}

static Value convertIndexOp(OpBuilder &b, Operation *op) {
  Location loc = op->getLoc();
  StringRef name = llvm::StringSwitch<StringRef>(op->getName().stripDialect())
                       .Case("add", "arith.addi")
                       .Case("sub", "arith.subi")
                       .Case("mul", "arith.muli")
                       .Case("divs", "arith.divsi")
                       .Case("divu", "arith.divui")
                       .Case("ceildivs", "arith.ceildivsi")
                       .Case("ceildivu", "arith.ceildivui")
                       .Case("floordivs", "arith.floordivsi")
                       .Case("rems", "arith.remsi")
                       .Case("remu", "arith.remui")
                       .Case("maxs", "arith.maxsi")
                       .Case("maxu", "arith.maxui")
                       .Case("mins", "arith.minsi")
                       .Case("minu", "arith.minui")
                       .Case("shl", "arith.shli")
                       .Case("shrs", "arith.shrsi")
                       .Case("shru", "arith.shrui")
                       .Case("and", "arith.andi")
                       .Case("or", "arith.ori")
                       .Case("xor", "arith.xori")
                       .Case("casts", "arith.index_cast")
                       .Case("castu", "arith.index_castui")
                       .Default("");
  if (!name.empty())
    return createAs(b, op, name);
  return TypeSwitch<Operation *, Value>(op)
      .Case<index::ConstantOp, index::BoolConstantOp>([&](auto constant) {
        return arith::ConstantOp::create(b, loc, constant.getValueAttr());
      })
      .Case([&](index::SizeOfOp) {
        return arith::ConstantIndexOp::create(b, loc, 64);
      })
      .Case([&](index::CmpOp compare) {
        auto predicate = arith::symbolizeCmpIPredicate(
            index::stringifyIndexCmpPredicate(compare.getPred()));
        return arith::CmpIOp::create(b, loc, *predicate, compare.getLhs(),
                                     compare.getRhs());
      })
      .Default(Value());
}

static Value convertLLVMConstant(OpBuilder &b, Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (op->getNumResults() != 1)
    return nullptr;
  Type type = op->getResult(0).getType();
  TypedAttr zero = b.getZeroAttr(type);
  if (!zero)
    return nullptr;
  if (name == "llvm.mlir.poison")
    return ub::PoisonOp::create(b, op->getLoc(), type);
  // An undefined value is zero, as memory that was never written is.
  if (name == "llvm.mlir.undef" || name == "llvm.mlir.zero")
    return arith::ConstantOp::create(b, op->getLoc(), zero);
  auto value = op->getAttrOfType<TypedAttr>("value");
  if (name != "llvm.mlir.constant" || !value)
    return nullptr;
  // Its attribute may be an index where its result is an integer.
  if (auto integer = dyn_cast<IntegerAttr>(value); integer && type.isInteger())
    value = b.getIntegerAttr(
        type, integer.getValue().sextOrTrunc(type.getIntOrFloatBitWidth()));
  if (value.getType() != type)
    return nullptr;
  return arith::ConstantOp::create(b, op->getLoc(), value);
}

namespace {
struct LibraryFunction {
  /// For `double`.
  StringLiteral name;
  StringLiteral op;
  unsigned operands = 1;
};
} // namespace

/// Kernels round to nearest, so `rint` and `nearbyint` do.
static constexpr LibraryFunction libraryFunctions[] = {
    {"acos", "math.acos"},        {"acosh", "math.acosh"},
    {"asin", "math.asin"},        {"asinh", "math.asinh"},
    {"atan", "math.atan"},        {"atan2", "math.atan2", 2},
    {"atanh", "math.atanh"},      {"cbrt", "math.cbrt"},
    {"ceil", "math.ceil"},        {"copysign", "math.copysign", 2},
    {"cos", "math.cos"},          {"cosh", "math.cosh"},
    {"erf", "math.erf"},          {"erfc", "math.erfc"},
    {"exp", "math.exp"},          {"exp2", "math.exp2"},
    {"expm1", "math.expm1"},      {"fabs", "math.absf"},
    {"floor", "math.floor"},      {"fma", "math.fma", 3},
    {"fmax", "arith.maxnumf", 2}, {"fmin", "arith.minnumf", 2},
    {"fmod", "arith.remf", 2},    {"log", "math.log"},
    {"log10", "math.log10"},      {"log1p", "math.log1p"},
    {"log2", "math.log2"},        {"nearbyint", "math.roundeven"},
    {"pow", "math.powf", 2},      {"rint", "math.roundeven"},
    {"round", "math.round"},      {"roundeven", "math.roundeven"},
    {"sin", "math.sin"},          {"sinh", "math.sinh"},
    {"sqrt", "math.sqrt"},        {"tan", "math.tan"},
    {"tanh", "math.tanh"},        {"trunc", "math.trunc"},
};

/// The op for `call`, if it has the name and the type of a C function.
static StringRef findLibraryOp(Operation *call, StringRef name) {
  if (call->getNumResults() != 1)
    return "";
  Type type = call->getResult(0).getType();
  auto takes = [&](unsigned count) {
    return llvm::equal(call->getOperandTypes(), SmallVector<Type>(count, type));
  };
  if ((type.isInteger(32) && name == "abs") ||
      (type.isInteger(64) && (name == "labs" || name == "llabs")))
    return takes(1) ? "math.absi" : "";
  if (!type.isF64() && !(type.isF32() && name.consume_back("f")))
    return "";
  for (const LibraryFunction &function : libraryFunctions)
    if (function.name == name && takes(function.operands))
      return function.op;
  return "";
}

void importing::convertScalarOps(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  SymbolTableCollection symbols;
  llvm::SetVector<Operation *> declarations;
  auto convert = [&](Operation *op) -> Value {
    if (auto call = dyn_cast<CallOpInterface>(op)) {
      auto callee = dyn_cast_if_present<FunctionOpInterface>(
          call.resolveCallableInTable(&symbols));
      StringRef name = callee && callee.isExternal()
                           ? findLibraryOp(op, callee.getName())
                           : "";
      if (name.empty())
        return nullptr;
      declarations.insert(callee);
      return createAs(rewriter, op, name);
    }
    if (op->getName().getDialectNamespace() == "index")
      return convertIndexOp(rewriter, op);
    if (op->getName().getDialectNamespace() == "llvm")
      return convertLLVMConstant(rewriter, op);
    return nullptr;
  };
  module.getBody()->walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (Value converted = convert(op))
      rewriter.replaceOp(op, converted);
  });
  for (Operation *declaration : declarations)
    if (SymbolTable::symbolKnownUseEmpty(declaration, module))
      declaration->erase();
}
