#include "lib/Transforms/Index.h"

#include "lib/Transforms/ControlFlow.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace multiramp {

Index::Index(ImplicitLocOpBuilder &builder, Value value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value)) {
    number = *constant;
    return;
  }
  this->builder = &builder;
  this->value = value;
}

Value Index::getValue(ImplicitLocOpBuilder &at) const {
  return value ? value : arith::ConstantIndexOp::create(at, number);
}

template <typename Op, typename Fold>
Index Index::apply(const Index &a, const Index &b, Fold fold) {
  if (a.isConstant() && b.isConstant())
    return static_cast<int64_t>(fold(a.number, b.number));
  ImplicitLocOpBuilder &at = a.builder ? *a.builder : *b.builder;
  Value lhs = a.getValue(at);
  Value rhs = b.getValue(at);
  return {at, at.createOrFold<Op>(lhs, rhs)};
}

Index operator+(const Index &a, const Index &b) {
  return Index::apply<arith::AddIOp>(a, b, std::plus<uint64_t>());
}

Index operator-(const Index &a, const Index &b) {
  return Index::apply<arith::SubIOp>(a, b, std::minus<uint64_t>());
}

Index operator*(const Index &a, const Index &b) {
  return Index::apply<arith::MulIOp>(a, b, std::multiplies<uint64_t>());
}

Index operator/(const Index &a, const Index &b) {
  return Index::apply<arith::DivUIOp>(a, b, std::divides<uint64_t>());
}

Index operator%(const Index &a, const Index &b) {
  return Index::apply<arith::RemUIOp>(a, b, std::modulus<uint64_t>());
}

Index min(const Index &a, const Index &b) {
  return Index::apply<arith::MinSIOp>(
      a, b, [](int64_t x, int64_t y) { return std::min(x, y); });
}

Index max(const Index &a, const Index &b) {
  if (b.is(0) && a.value && a.value.getDefiningOp<memref::DimOp>())
    return a;
  return Index::apply<arith::MaxSIOp>(
      a, b, [](int64_t x, int64_t y) { return std::max(x, y); });
}

Index::Several Index::ifOne(const Several &then,
                            function_ref<Several()> otherwise) const {
  if (isConstant())
    return number == 1 ? then : otherwise();
  ImplicitLocOpBuilder &b = *builder;
  auto toValues = [&](const Several &results) {
    return ValueList(llvm::map_range(
        results, [&](const Index &each) { return each.getValue(b); }));
  };
  ValueList results = emitIf(
      b, compare(b, arith::CmpIPredicate::eq, *this, 1),
      SmallVector<Type>(then.size(), b.getIndexType()),
      [&] { return toValues(then); }, [&] { return toValues(otherwise()); });
  return Several(
      llvm::map_range(results, [&](Value each) { return Index(b, each); }));
}

Index product(ArrayRef<Index> factors) {
  Index result = 1;
  for (const Index &factor : factors)
    result = result * factor;
  return result;
}

SmallVector<Index> toDigits(Index number, ArrayRef<Index> radices) {
  SmallVector<Index> digits;
  for (const Index &radix : radices.drop_back()) {
    // A radix of 0 leaves no number to split, but the code is still emitted.
    Index divisor = radix.is(0) ? 1 : radix;
    digits.push_back(number % divisor);
    number = number / divisor;
  }
  digits.push_back(radices.back().is(1) ? 0 : number);
  return digits;
}

Value compare(ImplicitLocOpBuilder &builder, arith::CmpIPredicate predicate,
              const Index &a, const Index &b) {
  Value lhs = a.getValue(builder);
  Value rhs = b.getValue(builder);
  return builder.createOrFold<arith::CmpIOp>(predicate, lhs, rhs);
}

} // namespace multiramp
