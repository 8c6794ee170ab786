#include "lib/Builder/OpTable.h"

#include "lib/Builder/Types.h"
#include "lib/Support/Errors.h"

using namespace multiramp;
using namespace multiramp::recording;

namespace {

constexpr Spellings onNumbers(std::string_view onFloat,
                              std::string_view onInteger) {
  return {onFloat, onInteger, onInteger};
}
constexpr Spellings onIntegers(std::string_view op) { return {"", op, op}; }
constexpr Spellings onBits(std::string_view op) { return {"", op, op, op}; }
constexpr Spellings onAll(std::string_view op) { return {op, op, op, op}; }

constexpr OpInfo ops[] = {
    {Op::Neg, "neg", 1, {"arith.negf", composed, composed}},
    {Op::Abs, "abs", 1, {"math.absf", "math.absi", composed}},
    {Op::Not, "not", 1, onBits(composed)},
    {Op::Add, "add", 2, onNumbers("arith.addf", "arith.addi"),
     onNumbers("addf", "addi")},
    {Op::Sub, "sub", 2, onNumbers("arith.subf", "arith.subi"),
     onNumbers("addf", "addi")},
    {Op::Mul, "mul", 2, onNumbers("arith.mulf", "arith.muli"),
     onNumbers("mulf", "muli")},
    {Op::Div, "div", 2, {"arith.divf", "arith.divsi", "arith.divui"}},
    {Op::Rem, "rem", 2, {"arith.remf", "arith.remsi", "arith.remui"}},
    {Op::FloorDiv, "floorDiv", 2, {"", "arith.floordivsi", "arith.divui"}},
    {Op::CeilDiv, "ceilDiv", 2, {"", "arith.ceildivsi", "arith.ceildivui"}},
    {Op::Mod, "mod", 2, {"", composed, "arith.remui"}},
    {Op::MulHigh,
     "mulHigh",
     2,
     {"", "arith.mulsi_extended", "arith.mului_extended"}},
    {Op::Min,
     "min",
     2,
     {"arith.minimumf", "arith.minsi", "arith.minui"},
     {"minimumf", "mins", "minu"}},
    {Op::Max,
     "max",
     2,
     {"arith.maximumf", "arith.maxsi", "arith.maxui"},
     {"maximumf", "maxs", "maxu"}},
    {Op::MinNum, "minNum", 2, {"arith.minnumf"}, {"minnumf"}},
    {Op::MaxNum, "maxNum", 2, {"arith.maxnumf"}, {"maxnumf"}},
    {Op::And, "and", 2, onBits("arith.andi"), onIntegers("andi")},
    {Op::Or, "or", 2, onBits("arith.ori"), onIntegers("ori")},
    {Op::Xor, "xor", 2, onBits("arith.xori"), onIntegers("xori")},
    {Op::Shl, "shl", 2, onIntegers("arith.shli")},
    {Op::Shr, "shr", 2, {"", "arith.shrsi", "arith.shrui"}},
    {Op::CountLeadingZeros, "countLeadingZeros", 1, onIntegers("math.ctlz")},
    {Op::CountTrailingZeros, "countTrailingZeros", 1, onIntegers("math.cttz")},
    {Op::PopCount, "popCount", 1, onIntegers("math.ctpop")},
    {Op::Eq,
     "eq",
     2,
     {"arith.cmpf oeq,", "arith.cmpi eq,", "arith.cmpi eq,", "arith.cmpi eq,"}},
    {Op::Ne,
     "ne",
     2,
     {"arith.cmpf une,", "arith.cmpi ne,", "arith.cmpi ne,", "arith.cmpi ne,"}},
    {Op::Lt,
     "lt",
     2,
     {"arith.cmpf olt,", "arith.cmpi slt,", "arith.cmpi ult,"}},
    {Op::Le,
     "le",
     2,
     {"arith.cmpf ole,", "arith.cmpi sle,", "arith.cmpi ule,"}},
    {Op::Gt,
     "gt",
     2,
     {"arith.cmpf ogt,", "arith.cmpi sgt,", "arith.cmpi ugt,"}},
    {Op::Ge,
     "ge",
     2,
     {"arith.cmpf oge,", "arith.cmpi sge,", "arith.cmpi uge,"}},
    {Op::Select, "select", 3, onAll("arith.select")},
    {Op::Clamp, "clamp", 3, onNumbers(composed, composed)},
    {Op::Assign, "assign", 2, onAll(composed), onNumbers("assign", "assign")},
    {Op::Fma, "fma", 3, {"math.fma"}},
    {Op::CopySign, "copySign", 2, {"math.copysign"}},
    {Op::Floor, "floor", 1, {"math.floor"}},
    {Op::Ceil, "ceil", 1, {"math.ceil"}},
    {Op::Trunc, "trunc", 1, {"math.trunc"}},
    {Op::Round, "round", 1, {"math.round"}},
    {Op::RoundEven, "roundEven", 1, {"math.roundeven"}},
    {Op::Sqrt, "sqrt", 1, {"math.sqrt"}},
    {Op::Rsqrt, "rsqrt", 1, {"math.rsqrt"}},
    {Op::Cbrt, "cbrt", 1, {"math.cbrt"}},
    {Op::Pow, "pow", 2, {"math.powf", "math.ipowi"}},
    {Op::Exp, "exp", 1, {"math.exp"}},
    {Op::Exp2, "exp2", 1, {"math.exp2"}},
    {Op::Expm1, "expm1", 1, {"math.expm1"}},
    {Op::Log, "log", 1, {"math.log"}},
    {Op::Log2, "log2", 1, {"math.log2"}},
    {Op::Log10, "log10", 1, {"math.log10"}},
    {Op::Log1p, "log1p", 1, {"math.log1p"}},
    {Op::Sin, "sin", 1, {"math.sin"}},
    {Op::Cos, "cos", 1, {"math.cos"}},
    {Op::Tan, "tan", 1, {"math.tan"}},
    {Op::Asin, "asin", 1, {"math.asin"}},
    {Op::Acos, "acos", 1, {"math.acos"}},
    {Op::Atan, "atan", 1, {"math.atan"}},
    {Op::Atan2, "atan2", 2, {"math.atan2"}},
    {Op::Sinh, "sinh", 1, {"math.sinh"}},
    {Op::Cosh, "cosh", 1, {"math.cosh"}},
    {Op::Tanh, "tanh", 1, {"math.tanh"}},
    {Op::Asinh, "asinh", 1, {"math.asinh"}},
    {Op::Acosh, "acosh", 1, {"math.acosh"}},
    {Op::Atanh, "atanh", 1, {"math.atanh"}},
    {Op::Erf, "erf", 1, {"math.erf"}},
    {Op::Erfc, "erfc", 1, {"math.erfc"}},
    {Op::IsNaN, "isNaN", 1, {"math.isnan"}},
    {Op::IsInf, "isInf", 1, {"math.isinf"}},
    {Op::IsFinite, "isFinite", 1, {"math.isfinite"}},
    {Op::IsNormal, "isNormal", 1, {"math.isnormal"}},
    {Op::SaturatingAdd, "saturatingAdd", 2, onIntegers(composed)},
    {Op::SaturatingSub, "saturatingSub", 2, onIntegers(composed)},
    {Op::SaturatingMul, "saturatingMul", 2, onIntegers(composed)},
};

constexpr bool isIndexedByOp() {
  for (size_t position = 0; position < std::size(ops); ++position)
    if (ops[position].op != static_cast<Op>(position))
      return false;
  return true;
}
static_assert(isIndexedByOp());

} // namespace

std::string_view Spellings::forType(ScalarType type) const {
  if (!holdsInteger(type))
    return holdsFloat(type) ? onFloat : onBool;
  return isSignedInteger(type) ? onSigned : onUnsigned;
}

Result<const OpInfo *> recording::findOp(Op op) {
  auto position = static_cast<size_t>(op);
  if (position >= std::size(ops))
    return makeError("{} is not an operation", position);
  return &ops[position];
}

std::string_view builder::nameOf(Op op) {
  Result<const OpInfo *> info = findOp(op);
  return info ? (*info)->name : "";
}
