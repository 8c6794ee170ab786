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
  const auto *found = apart.find(
      apart.contains({rhs, lhs}) ? std::pair(rhs, lhs) : std::pair(lhs, rhs));
  return found != apart.end() && !found->second;
}

void RuntimeTest::requireApart(Value lhs, Value rhs, bool orTheSame) {
  if (apart.contains({rhs, lhs}))
    std::swap(lhs, rhs);
  apart.try_emplace({lhs, rhs}, true).first->second &= orTheSame;
}

void RuntimeTest::require(const Clause &clause) {
  if (!llvm::is_contained(clauses, clause))
    clauses.push_back(clause);
}

void RuntimeTest::require(const RuntimeTest &other) {
  for (auto [pair, orTheSame] : other.apart)
    requireApart(pair.first, pair.second, orTheSame);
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
  DenseMap<Value, Ends> extents;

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
    if (auto known = extents.find(memref); known != extents.end())
      return known->second;
    ImplicitLocOpBuilder b(loc, builder);
    MemRefExtent extent = MemRefExtent::build(b, memref);
    Value bytes = number(elementByteSize(memref.getType()));
    Value start =
        memref::ExtractAlignedPointerAsIndexOp::create(builder, loc, memref);
    Value lowest = apply<arith::AddIOp>(extent.offset, extent.first);
    Value low =
        apply<arith::AddIOp>(start, apply<arith::MulIOp>(lowest, bytes));
    return extents[memref] = {
               low, apply<arith::AddIOp>(
                        low, apply<arith::MulIOp>(extent.count, bytes))};
  }

  Value areTheSame(Value lhs, Value rhs) {
    auto equal = [&](Value first, Value second) {
      return builder.createOrFold<arith::CmpIOp>(loc, CmpIPredicate::eq, first,
                                                 second);
    };
    Ends left = bytesOf(lhs), right = bytesOf(rhs);
    Value holds = equal(left.low, right.low);
    SmallVector<Polynomial> strides = analysis.strides(lhs);
    for (auto [own, other] : llvm::zip_equal(strides, analysis.strides(rhs))) {
      Value stride = number(own);
      holds = apply<arith::AndIOp>(holds, equal(stride, number(other)));
    }
    // With a negative stride, the lowest address depends on the sizes too.
    if (!cast<MemRefType>(lhs.getType()).getLayout().isIdentity() ||
        !cast<MemRefType>(rhs.getType()).getLayout().isIdentity())
      for (unsigned dim : llvm::seq<unsigned>(strides.size())) {
        Value size = number(analysis.size(lhs, dim));
        holds = apply<arith::AndIOp>(
            holds, equal(size, number(analysis.size(rhs, dim))));
      }
    return holds;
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
  TestBuilder test{builder, loc, analysis,
                   DenseMap<Value, TestBuilder::Ends>()};
  Value all = test.truth(true);
  for (auto [pair, orTheSame] : apart) {
    Value holds = test.areApart(pair.first, pair.second);
    if (orTheSame)
      holds = test.apply<arith::OrIOp>(
          holds, test.areTheSame(pair.first, pair.second));
    all = test.apply<arith::AndIOp>(holds, all);
  }
  for (const Clause &clause : clauses) {
    Value any = test.truth(false);
    for (const Span &span : clause)
      any = test.apply<arith::OrIOp>(test.lacksZero(span), any);
    all = test.apply<arith::AndIOp>(any, all);
  }
  return all;
}
