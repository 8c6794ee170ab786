#include "lib/Builder/Arithmetic.h"

#include "lib/Builder/OpTable.h"

#include <algorithm>

using namespace multiramp;
using namespace multiramp::recording;

static bool isOneOf(Op op, std::initializer_list<Op> ops) {
  return std::ranges::find(ops, op) != ops.end();
}

static bool givesBool(Op op) {
  return (op >= Op::Eq && op <= Op::Ge) ||
         (op >= Op::IsNaN && op <= Op::IsNormal);
}

static std::string_view flagsFor(FloatMode mode) {
  constexpr std::string_view flags[] = {"", " fastmath<contract>",
                                        " fastmath<reassoc>",
                                        " fastmath<reassoc,contract>"};
  return flags[static_cast<size_t>(mode)];
}

/// Refuses a constant second operand that makes an integer op undefined.
static Result<void> checkDefined(const Recorder &recorder, Op op,
                                 ValueId operand) {
  ScalarType type = recorder.typeOf(operand);
  std::optional<uint64_t> bits = recorder.program.values[operand].constant;
  if (!bits || !holdsInteger(type))
    return {};
  if (*bits == 0 &&
      isOneOf(op, {Op::Div, Op::Rem, Op::FloorDiv, Op::CeilDiv, Op::Mod}))
    return makeError("{} divides by zero", nameOf(op));
  if (*bits >= widthOf(type) && isOneOf(op, {Op::Shl, Op::Shr}))
    return makeError("a shift of {} must be by 0 to {} bits", nameOf(type),
                     widthOf(type) - 1);
  return {};
}

static Result<ValueId> compose(Recorder &recorder, Op op,
                               const std::vector<ValueId> &x) {
  ScalarType type = recorder.typeOf(x[0]);
  switch (op) {
  case Op::Neg:
    return emitOp(recorder, Op::Sub, {recorder.constant(type, 0), x[0]});
  case Op::Not:
    return emitOp(recorder, Op::Xor,
                  {x[0], recorder.constant(type, UINT64_MAX)});
  case Op::Mod: {
    // The passes know this form as the remainder of a ramp.
    MULTIRAMP_LET(quotient, emitOp(recorder, Op::FloorDiv, x));
    MULTIRAMP_LET(multiple, emitOp(recorder, Op::Mul, {quotient, x[1]}));
    return emitOp(recorder, Op::Sub, {x[0], multiple});
  }
  case Op::Clamp: {
    MULTIRAMP_LET(raised, emitOp(recorder, Op::Max, {x[0], x[1]}));
    return emitOp(recorder, Op::Min, {raised, x[2]});
  }
  case Op::SaturatingAdd:
  case Op::SaturatingSub:
  case Op::SaturatingMul:
    return emitSaturating(recorder, op, x[0], x[1]);
  default: // Assign, and Abs of an unsigned number.
    return x.back();
  }
}

Result<ValueId> recording::emitOp(Recorder &recorder, Op op,
                                  const std::vector<ValueId> &operands) {
  MULTIRAMP_LET(info, findOp(op));
  if (operands.size() != info->operands)
    return makeError("{} takes {} operand{}, not {}", info->name,
                     info->operands, info->operands == 1 ? "" : "s",
                     operands.size());
  ScalarType type = recorder.typeOf(operands.back());
  std::string text(info->spellings.forType(type));
  if (text.empty())
    return makeError("{} does not apply to {}; use a cast", info->name,
                     nameOf(type));
  MULTIRAMP_TRY(checkDefined(recorder, op, operands.back()));
  if (text == composed)
    return compose(recorder, op, operands);

  for (size_t position = 0; position < operands.size(); ++position)
    text += position == 0 ? " $" : ", $";
  if (holdsFloat(type) && isOneOf(op, {Op::Add, Op::Sub, Op::Mul}))
    text += flagsFor(recorder.floatMode);
  Operation operation{text.append(" : ").append(spell(type)), operands};
  if (op == Op::MulHigh)
    operation.positionInPair = 1;
  return recorder.emitPure(givesBool(op) ? ScalarType::Bool : type,
                           std::move(operation));
}

Term Term::like(uint64_t bits) const {
  return {*recorder, recorder->constant(recorder->typeOf(id), bits)};
}

Term Term::to(ScalarType type) const {
  return {*recorder, emitCast(*recorder, type, id)};
}

static std::optional<uint64_t> foldIndices(Op op, int64_t lhs, int64_t rhs) {
  switch (op) {
  case Op::Add:
    return static_cast<uint64_t>(lhs) + rhs;
  case Op::Sub:
    return static_cast<uint64_t>(lhs) - rhs;
  case Op::Mul:
    return static_cast<uint64_t>(lhs) * rhs;
  case Op::Max:
    return std::max(lhs, rhs);
  case Op::FloorDiv:
  case Op::CeilDiv:
    if (lhs < 0 || rhs < 1)
      return std::nullopt;
    return lhs / rhs + (op == Op::CeilDiv && lhs % rhs != 0);
  default:
    return std::nullopt;
  }
}

Term Term::apply(Op op, Term rhs) const {
  std::optional<int64_t> left = recorder->getInteger(id),
                         right = recorder->getInteger(rhs);
  if (left && right && recorder->typeOf(id) == ScalarType::Index)
    if (std::optional<uint64_t> folded = foldIndices(op, *left, *right))
      return like(*folded);
  if (right == 0
          ? isOneOf(op, {Op::Add, Op::Sub, Op::Shl, Op::Shr})
          : right == 1 && isOneOf(op, {Op::Mul, Op::FloorDiv, Op::CeilDiv}))
    return *this;
  return {*recorder, *emitOp(*recorder, op, {id, rhs})};
}

Term Term::select(Term ifTrue, Term ifFalse) const {
  return {*recorder, *emitOp(*recorder, Op::Select, {id, ifTrue, ifFalse})};
}

Term Term::isBelow(Term limit) const {
  return {*recorder,
          recorder->emitPure(ScalarType::Bool,
                             {"arith.cmpi ult, $, $ : index", {id, limit}})};
}

/// The type of the operands that are no literals; if all are, the widest.
static Result<ScalarType> findCommonType(Recorder &recorder, Op op,
                                         std::span<const Value> operands) {
  auto rank = [](ScalarType type) {
    return std::pair(holdsFloat(type), widthOf(type));
  };
  std::optional<ScalarType> common;
  ScalarType widest = ScalarType::Bool;
  for (const Value &operand : operands) {
    if (std::optional<Literal> literal = Handles::literalOf(operand)) {
      widest = std::ranges::max(widest, literal->type, {}, rank);
      continue;
    }
    MULTIRAMP_LET(id, recorder.use(operand));
    ScalarType type = recorder.typeOf(id);
    if (common && type != *common)
      return makeError("{} has operands of mixed types, {} and {}; use a cast",
                       nameOf(op), nameOf(*common), nameOf(type));
    common = type;
  }
  return common.value_or(widest);
}

static bool isFloatToIntegerPower(Op op, const Values &operands) {
  return op == Op::Pow && operands.size() == 2 && operands[0].getType() &&
         holdsFloat(*operands[0].getType()) &&
         !Handles::literalOf(operands[1]) && operands[1].getType() &&
         isSignedInteger(*operands[1].getType());
}

static Result<ValueId> emitIntegerPower(Recorder &recorder,
                                        const Values &operands) {
  MULTIRAMP_LET(base, recorder.use(operands[0]));
  MULTIRAMP_LET(exponent, recorder.use(operands[1]));
  ScalarType type = recorder.typeOf(base);
  if (recorder.typeOf(exponent) == ScalarType::Index)
    exponent = emitCast(recorder, ScalarType::I64, exponent);
  return recorder.emitPure(type,
                           {fmt::format("math.fpowi $, $ : {}, {}", spell(type),
                                        spell(recorder.typeOf(exponent))),
                            {base, exponent}});
}

Value Builder::apply(Op op, const Values &operands) {
  return recorder->recordValue([&]() -> Result<ValueId> {
    MULTIRAMP_TRY(findOp(op));
    if (isFloatToIntegerPower(op, operands))
      return emitIntegerPower(*recorder, operands);
    std::vector<ValueId> ids;
    if (op == Op::Select && operands.size() == 3) {
      MULTIRAMP_LET(condition, recorder->useAs(operands[0], ScalarType::Bool,
                                               "a condition"));
      ids.push_back(condition);
    }
    std::span<const Value> rest = std::span(operands).subspan(ids.size());
    MULTIRAMP_LET(type, findCommonType(*recorder, op, rest));
    for (const Value &operand : rest) {
      MULTIRAMP_LET(id, recorder->useAs(operand, type, "an operand"));
      ids.push_back(id);
    }
    return emitOp(*recorder, op, ids);
  });
}

Value Builder::constant(ScalarType type, const Value &literal) {
  return recorder->recordValue([&]() -> Result<ValueId> {
    MULTIRAMP_TRY(checkType(type));
    return recorder->useAs(literal, type, "the value");
  });
}
