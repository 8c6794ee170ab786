#include "lib/Analysis/RuntimeTest.h"

#include "lib/Analysis/MemRefExtent.h"
#include "lib/IR/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using arith::CmpIPredicate;

/// A stride past this fails the test, whose arithmetic it could overflow.
static constexpr int64_t maxFactor = int64_t{1} << 31;

bool RuntimeTest::holdsApart(Value lhs, Value rhs) const {
  return llvm::is_contained(apart, std::pair(lhs, rhs)) ||
         llvm::is_contained(apart, std::pair(rhs, lhs));
}

void RuntimeTest::requireApart(Value lhs, Value rhs) {
  if (!holdsApart(lhs, rhs))
    apart.emplace_back(lhs, rhs);
}

void RuntimeTest::require(const Clause &clause) {
  if (!llvm::is_contained(clauses, clause))
    clauses.push_back(clause);
}

void RuntimeTest::require(const RuntimeTest &other) {
  for (auto [lhs, rhs] : other.apart)
    requireApart(lhs, rhs);
  for (const Clause &clause : other.clauses)
    require(clause);
}

namespace {
struct TestBuilder {
  OpBuilder &builder;
  Location loc;
  IndexAnalysis &analysis;

  struct Ends {
    Value low, high;
  };

  Value number(const Polynomial &value) {
    return analysis.materialize(builder, loc, value);
  }
  Value truth(bool value) {
    return arith::ConstantIntOp::create(builder, loc, value, 1);
  }
  template <typename Op>
  Value apply(Value lhs, Value rhs) {
    return builder.createOrFold<Op>(loc, lhs, rhs);
  }
  Value less(Value lhs, Value rhs) {
    return builder.createOrFold<arith::CmpIOp>(loc, CmpIPredicate::slt, lhs,
                                               rhs);
  }

  Ends ends(Value start, ArrayRef<Sweep> sweeps) {
    Ends all{start, start};
    for (const Sweep &sweep : sweeps) {
      Value factor = number(sweep.factor);
      Value first = apply<arith::MulIOp>(factor, number(sweep.range.first));
      Value last = apply<arith::MulIOp>(factor, number(sweep.range.last));
      all.low =
          apply<arith::AddIOp>(all.low, apply<arith::MinSIOp>(first, last));
      all.high =
          apply<arith::AddIOp>(all.high, apply<arith::MaxSIOp>(first, last));
    }
    return all;
  }

  Value lacksZero(const Span &span) {
    auto [low, high] = ends(number(span.offset), span.sweeps);
    Value zero = number(0), above = less(zero, low);
    Value holds = apply<arith::OrIOp>(above, less(high, zero));
    for (const Sweep &sweep : span.sweeps) {
      Value factor = number(sweep.factor);
      holds = apply<arith::AndIOp>(holds, less(factor, number(maxFactor)));
      holds = apply<arith::AndIOp>(holds, less(number(-maxFactor), factor));
    }
    return holds;
  }

  /// The address of the first byte, and the one after the last.
  Ends bytesOf(Value memref) {
    ImplicitLocOpBuilder b(loc, builder);
    MemRefExtent extent = MemRefExtent::build(b, memref);
    Value bytes = number(elementByteSize(memref.getType()));
    Value start =
        memref::ExtractAlignedPointerAsIndexOp::create(builder, loc, memref);
    Value lowest = apply<arith::AddIOp>(extent.offset, extent.first);
    Value low =
        apply<arith::AddIOp>(start, apply<arith::MulIOp>(lowest, bytes));
    return {low, apply<arith::AddIOp>(
                     low, apply<arith::MulIOp>(extent.count, bytes))};
  }

  Value areApart(Value lhs, Value rhs) {
    Ends left = bytesOf(lhs), right = bytesOf(rhs);
    auto isAtMost = [&](Value first, Value second) {
      return builder.createOrFold<arith::CmpIOp>(loc, CmpIPredicate::sle, first,
                                                 second);
    };
    Value before = isAtMost(left.high, right.low);
    return apply<arith::OrIOp>(before, isAtMost(right.high, left.low));
  }
};
} // namespace

Value RuntimeTest::materialize(OpBuilder &builder, Location loc,
                               IndexAnalysis &analysis) const {
  TestBuilder test{builder, loc, analysis};
  Value all = test.truth(true);
  for (auto [lhs, rhs] : apart)
    all = test.apply<arith::AndIOp>(test.areApart(lhs, rhs), all);
  for (const Clause &clause : clauses) {
    Value any = test.truth(false);
    for (const Span &span : clause)
      any = test.apply<arith::OrIOp>(test.lacksZero(span), any);
    all = test.apply<arith::AndIOp>(any, all);
  }
  return all;
}
