#include "test/Fuzz/Generate/Index.h"

#include "llvm/Support/MathExtras.h"

namespace multiramp::fuzz {

using enum Index::Kind;

static std::pair<int64_t, int64_t> rangeOf(Index::Kind kind, const Index &a,
                                           const Index &b) {
  switch (kind) {
  case Add:
    return {a.low + b.low, a.high + b.high};
  case Subtract:
    return {a.low - b.high, a.high - b.low};
  case Multiply:
    return std::minmax(
        {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  case Min:
    return {std::min(a.low, b.low), std::min(a.high, b.high)};
  case Max:
    return {std::max(a.low, b.low), std::max(a.high, b.high)};
  case FloorDiv:
    return {llvm::divideFloorSigned(a.low, b.low),
            llvm::divideFloorSigned(a.high, b.low)};
  case CeilDiv:
    return {llvm::divideCeilSigned(a.low, b.low),
            llvm::divideCeilSigned(a.high, b.low)};
  case TruncatingDiv:
    return {a.low / b.low, a.high / b.low};
  case Remainder:
    return {a.low < 0 ? 1 - b.low : 0, b.low - 1};
  default:
    return {0, b.low - 1};
  }
}

Index::Index(int64_t constant)
    : low(constant), high(constant), kind(Constant) {}

Index::Index(std::string name, Role role, int64_t low, int64_t high)
    : low(low), high(high), kind(Variable), name(std::move(name)), role(role) {}

Index::Index(Kind kind, const Index &lhs, const Index &rhs)
    : low(0), high(0), kind(Constant) {
  std::tie(low, high) = rangeOf(kind, lhs, rhs);
  if (lhs.isConstant() && rhs.isConstant() && low == high)
    return;
  this->kind = kind;
  this->lhs = std::make_shared<Index>(lhs);
  this->rhs = std::make_shared<Index>(rhs);
}

static bool is(const Index &index, int64_t constant) {
  return index.isConstant() && index.low == constant;
}

Index operator+(const Index &lhs, const Index &rhs) {
  if (is(lhs, 0))
    return rhs;
  return is(rhs, 0) ? lhs : Index(Add, lhs, rhs);
}

Index operator-(const Index &lhs, const Index &rhs) {
  return is(rhs, 0) ? lhs : Index(Subtract, lhs, rhs);
}

Index operator*(const Index &lhs, const Index &rhs) {
  return is(rhs, 1) ? lhs : Index(Multiply, lhs, rhs);
}

Index Index::within(int64_t newLow, int64_t newHigh) const {
  Index narrowed = *this;
  if (!isConstant()) {
    narrowed.low = std::clamp(low, newLow, newHigh);
    narrowed.high = std::clamp(high, newLow, newHigh);
  }
  return narrowed;
}

bool Index::isSymbolic() const {
  return lhs ? lhs->isSymbolic() && rhs->isSymbolic() : role == Role::Symbol;
}

bool Index::isAffine() const {
  if (!lhs)
    return role != Role::Neither;
  if (kind == Min || kind == Max || kind == TruncatingDiv || kind == Remainder)
    return false;
  return lhs->isAffine() && rhs->isAffine() &&
         (kind != Multiply || lhs->isSymbolic() || rhs->isSymbolic());
}

bool allAffine(llvm::ArrayRef<Index> indices) {
  return llvm::all_of(indices, std::mem_fn(&Index::isAffine));
}

int64_t Index::magnitude() const {
  int64_t own = std::max(std::abs(low), std::abs(high));
  return lhs ? std::max({own, lhs->magnitude(), rhs->magnitude()}) : own;
}

/// Writes an expression in one type, picking among the ops that compute it.
class IndexWriter {
public:
  IndexWriter(Writer &writer, ElementType type)
      : writer(writer), random(writer.random), type(type),
        flags(random.percent(type == ElementType::Index ? 10 : 60)
                  ? " overflow<nsw>"
                  : "") {}

  Value write(const Index &index) {
    if (index.kind == Constant)
      return writer.integer(type, index.low);
    if (index.kind == Variable)
      return writer.convert({index.name, ElementType::Index}, type, true);
    Value a = write(*index.lhs);
    if (index.rhs->isConstant() && llvm::isPowerOf2_64(index.rhs->low) &&
        index.rhs->low > 0 && random.percent(30))
      if (std::optional<Value> bitwise = writeBitwise(index, a))
        return *bitwise;
    return writeBinary(index, a, write(*index.rhs));
  }

private:
  std::optional<Value> writeBitwise(const Index &index, const Value &a) {
    int64_t power = index.rhs->low;
    if (index.kind == Mod)
      return writer.binary("arith.andi", a, writer.integer(type, power - 1));
    if (index.kind != Multiply && index.kind != FloorDiv)
      return std::nullopt;
    Value amount = writer.integer(type, llvm::Log2_64(power));
    if (index.kind == Multiply)
      return writer.binary("arith.shli", a, amount, flags);
    bool mayBeUnsigned = index.lhs->low >= 0 && random.percent(50);
    return writer.binary(mayBeUnsigned ? "arith.shrui" : "arith.shrsi", a,
                         amount);
  }

  Value writeBinary(const Index &index, const Value &a, const Value &b) {
    bool isNatural = index.lhs->low >= 0 && index.rhs->low >= 0;
    auto anyOf = [&](const char *general,
                     std::initializer_list<const char *> ifNatural) {
      return writer.binary(
          isNatural && random.percent(60) ? random.oneOf(ifNatural) : general,
          a, b);
    };
    switch (index.kind) {
    case Add:
      return writer.binary("arith.addi", a, b, flags);
    case Subtract:
      return writer.binary("arith.subi", a, b, flags);
    case Multiply:
      return writer.binary("arith.muli", a, b, flags);
    case Min:
      return random.percent(20)
                 ? writer.select(writer.compare("slt", a, b), a, b)
                 : anyOf("arith.minsi", {"arith.minsi", "arith.minui"});
    case Max:
      return random.percent(20)
                 ? writer.select(writer.compare("sgt", a, b), a, b)
                 : anyOf("arith.maxsi", {"arith.maxsi", "arith.maxui"});
    case FloorDiv:
      return anyOf("arith.floordivsi", {"arith.divsi", "arith.divui"});
    case CeilDiv:
      return anyOf("arith.ceildivsi", {"arith.ceildivui"});
    case TruncatingDiv:
      return writer.binary("arith.divsi", a, b);
    case Remainder:
      return writer.binary("arith.remsi", a, b);
    default:
      if (isNatural)
        return anyOf("arith.remsi", {"arith.remui"});
      Value quotient = writer.binary("arith.floordivsi", a, b);
      return writer.binary("arith.subi", a,
                           writer.binary("arith.muli", quotient, b));
    }
  }

  Writer &writer;
  Random &random;
  ElementType type;
  const char *flags;
};

std::string Index::write(Writer &writer) const {
  using enum ElementType;
  Random &random = writer.random;
  if (lhs && isAffine() && random.percent(12))
    return writer.define(Index, "affine.apply ", AffineOperands::map(*this))
        .name;
  ElementType type = Index;
  if (lhs && random.percent(writer.narrowIndexPercent))
    type = random.oneOf({I32, I32, I32, I64, magnitude() < 16000 ? I16 : I32,
                         magnitude() < 60 ? I8 : I32});
  Value value = IndexWriter(writer, type).write(*this);
  return writer.convert(value, Index, low < 0 || random.percent(70)).name;
}

std::string AffineOperands::print(const Index &index, bool isInline) {
  if (index.kind == Constant)
    return text(index.low);
  if (index.kind == Variable) {
    bool isSymbol = index.role == Index::Role::Symbol;
    if (isInline)
      return isSymbol ? text("symbol(", index.name, ")") : index.name;
    std::vector<std::string> &names = isSymbol ? symbols : dimensions;
    if (!llvm::is_contained(names, index.name))
      names.push_back(index.name);
    return text(isSymbol ? "s" : "d",
                llvm::find(names, index.name) - names.begin());
  }
  static const std::map<Index::Kind, const char *> spellings = {
      {Add, " + "},           {Subtract, " - "},
      {Multiply, " * "},      {FloorDiv, " floordiv "},
      {CeilDiv, " ceildiv "}, {Mod, " mod "}};
  std::string lhs = print(*index.lhs, isInline);
  return text("(", lhs, spellings.at(index.kind), print(*index.rhs, isInline),
              ")");
}

std::string AffineOperands::apply(llvm::StringRef keyword,
                                  llvm::StringRef separator,
                                  llvm::ArrayRef<std::string> results) const {
  auto numbered = [](const char *prefix, size_t count) {
    return commas(llvm::seq(count), [&](size_t k) { return text(prefix, k); });
  };
  return text(keyword, "<(", numbered("d", dimensions.size()), ")[",
              numbered("s", symbols.size()), "] ", separator, " (",
              llvm::join(results, ", "), ")>(", llvm::join(dimensions, ", "),
              ")[", llvm::join(symbols, ", "), "]");
}

std::string AffineOperands::map(llvm::ArrayRef<Index> results) {
  AffineOperands operands;
  std::vector<std::string> printed;
  for (const Index &result : results)
    printed.push_back(operands.print(result));
  return operands.apply("affine_map", "->", printed);
}

Index symbol(Writer &writer, int64_t value) {
  return {
      writer.argument({ElementType::Index, static_cast<uint64_t>(value)}).name,
      Index::Role::Symbol, value, value};
}

} // namespace multiramp::fuzz
