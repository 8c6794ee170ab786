// The variables of an IndexAnalysis: what is known of each, and the way from
// polynomials back to IR.

#include "lib/Analysis/IndexAnalysis.h"

#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;

/// No address space has room for more elements than this.
static constexpr int64_t maxSize = int64_t{1} << 57;
/// Strides below this, times a lane count, cannot overflow a run-time test.
static constexpr int64_t maxTestedStride = int64_t{1} << 40;

namespace {
struct Bounds {
  Value lower, upper, step;
};
} // namespace

static std::optional<Bounds> boundsOfInductionVariable(Value value) {
  if (scf::ForOp loop = findLoopCountedBy(value);
      loop && !loop.getUnsignedCmp())
    return Bounds{loop.getLowerBound(), loop.getUpperBound(), loop.getStep()};
  if (auto loop = scf::getParallelForInductionVarOwner(value)) {
    unsigned k = cast<BlockArgument>(value).getArgNumber();
    return Bounds{loop.getLowerBound()[k], loop.getUpperBound()[k],
                  loop.getStep()[k]};
  }
  return std::nullopt;
}

Interval IndexAnalysis::rangeOfOpaque(Value scalar) {
  if (std::optional<Bounds> loop = boundsOfInductionVariable(scalar)) {
    int64_t first = range(loop->lower).min;
    Interval last = range(loop->upper) + Interval::exactly(-1);
    return {first, std::max(first, last.max)};
  }
  Operation *op = scalar.getDefiningOp();
  if (!op)
    return {};
  auto operand = [&](unsigned k) { return range(op->getOperand(k)); };
  auto upTo = [](Interval limit) {
    return limit.min >= 0 ? Interval{0, limit.max} : Interval();
  };
  return TypeSwitch<Operation *, Interval>(op)
      .Case<arith::MinSIOp, arith::MaxSIOp>([&](auto) {
        Interval lhs = operand(0), rhs = operand(1);
        return isa<arith::MinSIOp>(op) ? minOf(lhs, rhs) : maxOf(lhs, rhs);
      })
      .Case([&](arith::SelectOp) { return operand(1).hull(operand(2)); })
      .Case<arith::AndIOp, arith::RemUIOp, arith::MinUIOp>([&](auto) {
        return upTo(operand(1).min >= 0 ? operand(1) : operand(0));
      })
      .Case<arith::ShRSIOp, arith::ShRUIOp>(
          [&](auto) { return upTo(operand(0)); })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::FloorDivSIOp,
            arith::CeilDivUIOp>([&](auto) {
        return operand(1).min >= 0 ? upTo(operand(0)) : Interval();
      })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp>([&](auto cast) {
        unsigned bits = elementBitWidth(cast.getIn().getType());
        bool widens = bits < 63 && elementBitWidth(cast.getType()) > bits;
        return widens ? Interval{0, (int64_t{1} << bits) - 1} : Interval();
      })
      .Case<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::BlockDimOp, gpu::GridDimOp,
            gpu::GlobalIdOp>([](auto) { return Interval{0, maxSize}; })
      .Default([](Operation *) { return Interval(); });
}

Residue IndexAnalysis::residueOfOpaque(Value scalar) {
  std::optional<Bounds> loop = boundsOfInductionVariable(scalar);
  if (!loop || mayWrap(loop->lower) || mayWrap(loop->step))
    return {};
  Residue first = polynomial(loop->lower).residue();
  return first + polynomial(loop->step).residue() * Residue();
}

Symbol
IndexAnalysis::variable(Variable::Role role, Value source, unsigned dim,
                        function_ref<std::pair<Interval, Residue>()> facts) {
  std::tuple<unsigned, Value, unsigned> key{role, source, dim};
  if (auto found = ids.find(key); found != ids.end())
    return variables[found->second].symbol;
  auto [range, residue] = facts();
  Symbol symbol = Symbol::variable(variables.size(), range, residue);
  ids[key] = symbol.id();
  sources.insert(source);
  variables.push_back({role, source, dim, symbol});
  return symbol;
}

Symbol IndexAnalysis::variableFor(Value scalar) {
  return variable(Variable::Itself, scalar, 0, [&] {
    Type type = scalar.getType();
    if (!type.isIntOrIndex() || isTooDeep())
      return std::pair(Interval(), Residue());
    Interval range = rangeOfOpaque(scalar).intersect(
        Interval::ofSignedBits(elementBitWidth(type)));
    return std::pair(range, residueOfOpaque(scalar));
  });
}

void IndexAnalysis::forget(ValueRange values) {
  for (Value value : values) {
    cache.erase(value);
    if (sources.contains(value))
      *this = IndexAnalysis(overflow);
  }
}

void IndexAnalysis::reconsider(ValueRange values) {
  if (llvm::any_of(values, [&](Value value) { return cache.contains(value); }))
    *this = IndexAnalysis(overflow);
}

Value IndexAnalysis::sourceOf(const Symbol &variable) const {
  return variables[variable.id()].source;
}

Polynomial IndexAnalysis::size(Value memref, unsigned dim) {
  auto type = cast<MemRefType>(memref.getType());
  if (!type.isDynamicDim(dim))
    return type.getDimSize(dim);
  return variable(Variable::Size, memref, dim,
                  [] { return std::pair(Interval{0, maxSize}, Residue()); });
}

SmallVector<Polynomial> IndexAnalysis::strides(Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  SmallVector<Polynomial> result(type.getRank(), 1);
  if (type.getLayout().isIdentity()) {
    for (int64_t dim = type.getRank() - 1; dim > 0; --dim)
      result[dim - 1] = result[dim] * size(memref, dim);
    return result;
  }
  auto [strides, offset] = type.getStridesAndOffset();
  auto nothing = [] { return std::pair(Interval(), Residue()); };
  for (auto [dim, stride] : llvm::enumerate(strides))
    result[dim] = ShapedType::isStatic(stride)
                      ? Polynomial(stride)
                      : variable(Variable::Stride, memref, dim, nothing);
  return result;
}

static Value constant(OpBuilder &builder, Location loc, int64_t value) {
  return arith::ConstantIndexOp::create(builder, loc, value);
}

Value IndexAnalysis::materializeSymbol(OpBuilder &builder, Location loc,
                                       const Symbol &symbol) const {
  if (!symbol.isVariable()) {
    Value dividend = materialize(builder, loc, symbol.dividend());
    if (llvm::isPowerOf2_64(symbol.divisor()))
      return arith::ShRSIOp::create(
          builder, loc, dividend,
          constant(builder, loc, llvm::Log2_64(symbol.divisor())));
    return arith::FloorDivSIOp::create(
        builder, loc, dividend, constant(builder, loc, symbol.divisor()));
  }
  const Variable &variable = variables[symbol.id()];
  Value source = variable.source;
  if (variable.role == Variable::Size)
    return builder.createOrFold<memref::DimOp>(loc, source, variable.dim);
  if (variable.role == Variable::Stride)
    return memref::ExtractStridedMetadataOp::create(builder, loc, source)
        .getStrides()[variable.dim];
  if (source.getType().isIndex())
    return source;
  return arith::IndexCastOp::create(builder, loc, builder.getIndexType(),
                                    source);
}

Value IndexAnalysis::materialize(OpBuilder &builder, Location loc,
                                 const Polynomial &value) const {
  Value sum;
  auto add = [&](Value addend) {
    sum = sum ? arith::AddIOp::create(builder, loc, sum, addend) : addend;
  };
  for (const Term &term : value.terms()) {
    Value product = materializeSymbol(builder, loc, term.factors.front());
    for (const Symbol &factor : llvm::drop_begin(term.factors))
      product = arith::MulIOp::create(builder, loc, product,
                                      materializeSymbol(builder, loc, factor));
    if (term.coefficient != 1)
      product = arith::MulIOp::create(builder, loc, product,
                                      constant(builder, loc, term.coefficient));
    add(product);
  }
  if (!sum || value.constantTerm() != 0)
    add(constant(builder, loc, value.constantTerm()));
  return sum;
}

Value IndexAnalysis::materialize(OpBuilder &builder, Location loc,
                                 const MultiRamp &ramp) const {
  Value base = materialize(builder, loc, ramp.base());
  if (ramp.isScalar())
    return base;
  SmallVector<OpFoldResult> strides;
  for (const Dimension &dim : ramp.dims()) {
    if (std::optional<int64_t> stride = dim.stride.asConstant())
      strides.push_back(builder.getIndexAttr(*stride));
    else
      strides.push_back(materialize(builder, loc, dim.stride));
  }
  return RampOp::create(builder, loc, ramp.shape(), base, strides);
}

Value IndexAnalysis::materialize(OpBuilder &builder, Location loc,
                                 const AliasFreedom &test) const {
  Value holds = arith::ConstantIntOp::create(
      builder, loc, test.verdict != AliasFreedom::Unproved, 1);
  auto requireBelow = [&](Value lhs, Value rhs) {
    Value below = builder.createOrFold<arith::CmpIOp>(
        loc, arith::CmpIPredicate::ult, lhs, rhs);
    holds = builder.createOrFold<arith::AndIOp>(loc, below, holds);
  };
  Value span = constant(builder, loc, 0);
  for (const Dimension &dim : test.chain) {
    Value forward = materialize(builder, loc, dim.stride);
    Value backward = materialize(builder, loc, -dim.stride);
    Value step = builder.createOrFold<arith::MaxSIOp>(loc, forward, backward);
    requireBelow(span, step);
    requireBelow(step, constant(builder, loc, maxTestedStride));
    Value length = builder.createOrFold<arith::MulIOp>(
        loc, step, constant(builder, loc, dim.lanes - 1));
    span = builder.createOrFold<arith::AddIOp>(loc, span, length);
  }
  return holds;
}
