#include "passes/InsertChecks/Prove/Integers.h"

#include "lib/IR/Elements.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;

/// A longer chain is cut, which bounds every recursion over operands.
static constexpr unsigned maxHeight = 64;
/// No address space has room for more elements than this.
static constexpr int64_t maxSize = int64_t{1} << 57;
/// No device takes more, along one axis.
static constexpr int64_t maxGroupSize = int64_t{1} << 16;
static constexpr int64_t maxGroupCount = int64_t{1} << 32;

bool checks::isScalarInteger(Value value) {
  return value.getType().isSignlessIntOrIndex() &&
         elementBitWidth(value.getType()) <= 64;
}

SmallVector<Counter, 3> checks::countersOf(Operation *loop) {
  SmallVector<Counter, 3> counters;
  if (auto serial = dyn_cast<scf::ForOp>(loop))
    counters.push_back({serial.getInductionVar(), serial.getLowerBound(),
                        serial.getUpperBound(), serial.getStep()});
  if (auto parallel = dyn_cast<scf::ParallelOp>(loop))
    for (auto [variable, lower, upper, step] : llvm::zip_equal(
             parallel.getBody()->getArguments(), parallel.getLowerBound(),
             parallel.getUpperBound(), parallel.getStep()))
      counters.push_back({variable, lower, upper, step});
  return counters;
}

/// Float arithmetic is left out: a copy of it might be contracted differently.
static bool isRepeatable(Operation *op) {
  if (auto dim = dyn_cast<memref::DimOp>(op))
    return dim.getConstantIndex().has_value();
  if (isa<memref::ExtractStridedMetadataOp, memref::GetGlobalOp,
          gpu::BlockDimOp, gpu::GridDimOp>(op))
    return true;
  if (!isa_and_present<arith::ArithDialect>(op->getDialect()) ||
      op->getNumResults() != 1 ||
      !op->getResult(0).getType().isIntOrIndexOrFloat())
    return false;
  return isa<arith::ConstantOp, arith::CmpFOp>(op) ||
         (isScalarInteger(op->getResult(0)) &&
          llvm::all_of(op->getOperands(), isScalarInteger));
}

Integers::Integers(FunctionOpInterface function, ArrayRef<Counter> ids)
    : function(function), ids(ids) {
  // In this order no call of `infoOf` recurses.
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (Value result : op->getResults())
      if (isScalarInteger(result))
        infoOf(result);
    for (const Counter &counter : countersOf(op))
      infoOf(counter.variable);
  });
}

unsigned Integers::depthOf(Block *block) {
  if (block->getParentOp() == function)
    return 1;
  if (unsigned known = depths.lookup(block))
    return known;
  unsigned depth = depthOf(block->getParentOp()->getBlock()) + 1;
  return depths[block] = depth;
}

Counter Integers::findCounter(Value value) {
  for (const Counter &id : ids)
    if (id.variable == value)
      return id;
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !isScalarInteger(value))
    return {};
  Operation *loop = argument.getOwner()->getParentOp();
  SmallVector<Counter, 3> counters = countersOf(loop);
  if (argument.getArgNumber() >= counters.size())
    return {};
  if (auto serial = dyn_cast<scf::ForOp>(loop);
      serial && serial.getUnsignedCmp() &&
      llvm::any_of(loop->getOperands().take_front(3),
                   [&](Value bound) { return rangeOf(bound).min < 0; }))
    return {};
  return counters[argument.getArgNumber()];
}

Integers::Info &Integers::infoOf(Value value) {
  if (auto found = positions.find(value); found != positions.end())
    return infos[found->second];

  Block *block = value.getParentBlock();
  Operation *op = value.getDefiningOp();
  Info info{value};
  auto inherit = [&](ValueRange operands) {
    for (Value operand : operands) {
      const Info &from = infoOf(operand);
      info.level = std::max(info.level, from.level);
      info.height = std::max(info.height, from.height + 1);
      info.dependsOnData |= from.dependsOnData;
    }
  };
  bool isUnderstood = true;
  if (info.counter = findCounter(value); info.counter.variable) {
    inherit({info.counter.lower, info.counter.upper, info.counter.step});
    info.level = depthOf(block);
  } else if (op && isRepeatable(op)) {
    inherit(op->getOperands());
    info.isDerived = true;
  } else {
    isUnderstood = !op && block == &function.front();
  }
  if (!isUnderstood || info.height > maxHeight)
    info = {.value = value, .level = depthOf(block), .dependsOnData = true};
  positions[value] = infos.size();
  return infos.emplace_back(std::move(info));
}

/// The numbers from 0 that need no more bits than those of `range`.
static Interval withAnyBits(Interval range) {
  if (range.min < 0 || range.max == INT64_MAX)
    return {};
  return {0, static_cast<int64_t>(llvm::NextPowerOf2(range.max) - 1)};
}

/// These also hold where a copy of a division has 1 in place of a bad divisor.
Interval Integers::rangeOfVariable(Value value) {
  if (Counter counter = infoOf(value).counter; counter.variable) {
    int64_t first = rangeOf(counter.lower).min;
    Interval last = rangeOf(counter.upper) + Interval::exactly(-1);
    return {first, std::max(first, last.max)};
  }
  Operation *op = value.getDefiningOp();
  if (isa_and_present<gpu::LaneIdOp, gpu::SubgroupIdOp>(op))
    return {0, maxGroupSize};
  if (isa_and_present<gpu::SubgroupSizeOp, gpu::NumSubgroupsOp,
                      SubgroupItemsOp>(op))
    return {1, maxGroupSize};
  if (!isDerived(value))
    return {};

  auto operand = [&](unsigned k) { return rangeOf(op->getOperand(k)); };
  auto upTo = [](Interval limit) {
    return limit.min >= 0 ? Interval{0, limit.max} : Interval();
  };
  auto belowDivisor = [&] {
    Interval divisor = operand(1);
    return divisor.min >= 0 && divisor.max != INT64_MAX
               ? Interval{0, std::max<int64_t>(divisor.max - 1, 0)}
               : upTo(divisor);
  };
  auto shift = [&] {
    int64_t amount = getConstantIntValue(op->getOperand(1)).value_or(0);
    return amount > 0 &&
                   amount < std::min(elementBitWidth(value.getType()), 63U)
               ? amount
               : 0;
  };
  return TypeSwitch<Operation *, Interval>(op)
      .Case([&](memref::DimOp dim) {
        return Interval{0, levelOf(dim.getSource()) == 0 ? maxSize : INT64_MAX};
      })
      .Case([](gpu::BlockDimOp) { return Interval{1, maxGroupSize}; })
      .Case([](gpu::GridDimOp) { return Interval{1, maxGroupCount}; })
      .Case([&](arith::MinSIOp) { return minOf(operand(0), operand(1)); })
      .Case([&](arith::MaxSIOp) { return maxOf(operand(0), operand(1)); })
      .Case([&](arith::MaxUIOp) { return operand(0).hull(operand(1)); })
      .Case([&](arith::SelectOp) { return operand(1).hull(operand(2)); })
      .Case<arith::AndIOp, arith::MinUIOp>(
          [&](auto) { return upTo(operand(0)).intersect(upTo(operand(1))); })
      .Case<arith::OrIOp, arith::XOrIOp>(
          [&](auto) { return withAnyBits(operand(0).hull(operand(1))); })
      .Case([&](arith::RemUIOp) {
        return belowDivisor().intersect(upTo(operand(0)));
      })
      .Case([&](arith::RemSIOp) {
        Interval either = belowDivisor() * Interval{-1, 1};
        return either.intersect(upTo(operand(0)));
      })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp,
            arith::CeilDivSIOp, arith::CeilDivUIOp>([&](auto) {
        Interval dividend = operand(0), divisor = operand(1);
        if (dividend.min < 0 || divisor.min < 0)
          return Interval();
        return isa<arith::CeilDivSIOp, arith::CeilDivUIOp>(op)
                   ? upTo(dividend)
                   : upTo(dividend).floorDiv(std::max<int64_t>(divisor.min, 1));
      })
      .Case([&](arith::ShRSIOp) {
        return operand(0).hull({0, 0}).floorDiv(int64_t{1} << shift());
      })
      .Case([&](arith::ShRUIOp) {
        if (operand(0).min >= 0 || shift() == 0)
          return upTo(operand(0)).floorDiv(int64_t{1} << shift());
        return Interval{0, static_cast<int64_t>(llvm::maxUIntN(
                               elementBitWidth(value.getType()) - shift()))};
      })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp>([&](auto cast) {
        unsigned bits = elementBitWidth(cast.getIn().getType());
        return bits < elementBitWidth(cast.getType())
                   ? Interval{0, static_cast<int64_t>(llvm::maxUIntN(bits))}
                   : Interval();
      })
      .Default([](Operation *) { return Interval(); });
}

Symbol Integers::variableFor(Value value) {
  Info &info = infoOf(value);
  if (!info.variable)
    info.variable = Symbol::variable(
        positions.at(value),
        rangeOfVariable(value).intersect(
            Interval::ofSignedBits(elementBitWidth(value.getType()))));
  return *info.variable;
}

Interval Integers::rangeOf(Value value) {
  return read(value, Reading::Exact)
      .range()
      .intersect(Interval::ofSignedBits(elementBitWidth(value.getType())));
}

std::optional<Polynomial> Integers::readOp(Operation *op, Reading reading) {
  if (APInt number; matchPattern(op, m_ConstantInt(&number)))
    return number.getSExtValue();
  auto operand = [&](unsigned k) { return read(op->getOperand(k), reading); };
  unsigned bits = elementBitWidth(op->getResult(0).getType());

  Polynomial result;
  if (isa<arith::AddIOp>(op)) {
    result = operand(0) + operand(1);
  } else if (isa<arith::SubIOp>(op)) {
    result = operand(0) - operand(1);
  } else if (isa<arith::MulIOp>(op)) {
    result = operand(0) * operand(1);
  } else if (isa<arith::ShLIOp>(op)) {
    int64_t amount = operand(1).asConstant().value_or(-1);
    if (amount < 0 || amount >= std::min(bits, 63U))
      return std::nullopt;
    result = operand(0) * (int64_t{1} << amount);
  } else if (isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
                 arith::ExtUIOp, arith::TruncIOp>(op)) {
    unsigned from = elementBitWidth(op->getOperand(0).getType());
    if (from < bits && isa<arith::IndexCastUIOp, arith::ExtUIOp>(op) &&
        rangeOf(op->getOperand(0)).min < 0)
      return std::nullopt;
    result = operand(0);
    if (from <= bits)
      return result;
  } else {
    return std::nullopt;
  }

  if (reading != Reading::Exact)
    return result;
  Interval range = result.range();
  if (range.isBounded() && Interval::ofSignedBits(bits).contains(range))
    return result;
  return std::nullopt;
}

Polynomial Integers::read(Value value, Reading reading) {
  unsigned leastBits = reading == Reading::Modular ? 64 : 32;
  if (elementBitWidth(value.getType()) < leastBits)
    reading = Reading::Exact;
  Info &info = infoOf(value);
  std::optional<Polynomial> &known =
      info.readings[llvm::to_underlying(reading)];
  if (!known && info.isDerived)
    known = readOp(value.getDefiningOp(), reading);
  if (!known || !known->isValid())
    known = variableFor(value);
  return *known;
}

bool Integers::seesThrough(Value value, Reading reading) {
  return isDerived(value) && read(value, reading) != variableFor(value);
}

std::optional<Symbol> Integers::innermostIn(const Polynomial &value) const {
  std::optional<Symbol> innermost;
  auto rank = [&](const Symbol &variable) {
    return std::pair(infos[variable.id()].level, variable.id());
  };
  value.mentions([&](const Symbol &variable) {
    if (!innermost || rank(variable) > rank(*innermost))
      innermost = variable;
    return false;
  });
  return innermost;
}
