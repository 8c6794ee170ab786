#include "lib/Builder/Types.h"

#include "lib/Support/Errors.h"
#include "lib/Support/FloatEnvironment.h"
#include "lib/Support/Numbers.h"

#include <algorithm>
#include <cmath>

using namespace multiramp;
using namespace multiramp::recording;

namespace {
struct TypeInfo {
  std::string_view name;
  ElementType storage;
};
} // namespace

static const TypeInfo &infoOf(ScalarType type) {
  using enum ElementType;
  static constexpr TypeInfo types[] = {
      {"bool", I1}, {"i8", I8},       {"i16", I16}, {"i32", I32},
      {"i64", I64}, {"u8", I8},       {"u16", I16}, {"u32", I32},
      {"u64", I64}, {"index", Index}, {"f16", F16}, {"bf16", BF16},
      {"f32", F32}, {"f64", F64},     {"", I1}};
  return types[std::min(static_cast<size_t>(type), std::size(types) - 1)];
}

ElementType builder::storageOf(ScalarType type) { return infoOf(type).storage; }

std::string_view builder::nameOf(ScalarType type) { return infoOf(type).name; }

unsigned recording::widthOf(ScalarType type) {
  return bitWidth(storageOf(type));
}

std::string_view recording::spell(ScalarType type) {
  return toString(storageOf(type));
}

Result<void> recording::checkType(ScalarType type) {
  if (nameOf(type).empty())
    return makeError("{} is not a scalar type", static_cast<int>(type));
  return {};
}

static Result<uint64_t> encodeReal(double number, ScalarType type) {
  if (!holdsFloat(type))
    return makeError("the literal {:#} is a float, and does not fit {}", number,
                     nameOf(type));
  std::optional<uint64_t> bits = fitFloat(storageOf(type), number);
  if (!bits || (decodeFloat(storageOf(type), *bits) == 0 && number != 0))
    return makeError("the literal {} does not fit {}", number, nameOf(type));
  return *bits;
}

static bool readsAsNegative(ScalarType type, uint64_t bits) {
  return isSignedInteger(type) && signExtend(storageOf(type), bits) < 0;
}

Result<uint64_t> recording::encodeLiteral(Literal literal, ScalarType type) {
  DefaultFloatMode mode;
  if (holdsFloat(literal.type))
    return encodeReal(std::bit_cast<double>(literal.bits), type);
  bool isNegative = readsAsNegative(literal.type, literal.bits);
  if (std::optional<uint64_t> bits =
          fitInteger(storageOf(type), literal.bits, isNegative,
                     isSignedInteger(type) ? Sign::Signed : Sign::Unsigned))
    return *bits;
  return makeError("the literal {}{} does not fit {}", isNegative ? "-" : "",
                   isNegative ? -literal.bits : literal.bits, nameOf(type));
}

std::string recording::spellConstant(ScalarType type, uint64_t bits) {
  if (type == ScalarType::Bool)
    return bits ? "true" : "false";
  if (!holdsFloat(type))
    return fmt::format("{} : {}", signExtend(storageOf(type), bits),
                       spell(type));
  DefaultFloatMode mode;
  double number = decodeFloat(storageOf(type), bits);
  if (!std::isfinite(number))
    return fmt::format("0x{:X} : {}", bits, spell(type));
  // The shortest digits that give the same double. MLIR needs the point.
  std::string digits = fmt::format("{}", number);
  if (digits.find('.') == std::string::npos)
    digits.insert(std::min(digits.find('e'), digits.size()), ".0");
  return fmt::format("{} : {}", digits, spell(type));
}
