#include "lib/Analysis/Reuse.h"

#include "lib/Analysis/Allocations.h"
#include "lib/Analysis/Sharing.h"
#include "lib/Analysis/Speculation.h"
#include "lib/Analysis/Variation.h"
#include "lib/IR/Walks.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace multiramp;

/// Whether a tile in local memory can hold values of `type` as they are.
static bool isStageable(Type type) {
  return type.isSignlessIntOrFloat() &&
         llvm::is_contained({8U, 16U, 32U, 64U}, type.getIntOrFloatBitWidth());
}

/// A tile's body is copied several times, so it must be short. Work-items take
/// several points at once, so it has no memory of its own.
static bool suitsTiles(const Band &launch) {
  constexpr int64_t maxOps = 256;
  constexpr size_t maxLoops = 16;
  int64_t ops = 0;
  return launch.size() <= maxLoops && launch.front()->getNumResults() == 0 &&
         !containsOtherEffects(launch.front()) &&
         !contains(launch.front(), [&](Operation *op) {
           return ++ops > maxOps || isAllocation(op);
         });
}

namespace {

class ContractionMatcher {
public:
  ContractionMatcher(Nest &nest, const Band &launch)
      : nest(nest), launch(launch) {}

  std::optional<Contraction> match() {
    if (!findDepth() || !findSides() || !findCore())
      return std::nullopt;
    for (auto [value, along] : dims)
      if (along & (rows | columns))
        found.varying.insert(value);
    return std::move(found);
  }

private:
  /// The launch's loops have the bits from 0 on.
  static constexpr DimSet depthBit = 1U << 30, carriedBit = 1U << 31;

  Block &getCoreBlock() { return *found.depth.back().getBody(); }

  void followOpsBefore(Operation *end) {
    for (Operation &op :
         llvm::make_range(end->getBlock()->begin(), end->getIterator())) {
      DimSet along = 0;
      for (Value input : inputsOf(&op))
        along |= dims.lookup(input);
      for (Value result : op.getResults())
        dims[result] = along;
    }
  }

  bool findDepth() {
    Block &body = *scf::ForOp(launch.back()).getBody();
    auto first = llvm::find_if(body, [](Operation &op) {
      return isa<scf::ForOp>(op) || !op.getNextNode() || !onlyReads(&op);
    });
    if (auto loop = dyn_cast<scf::ForOp>(*first); loop && onlyReads(loop))
      found.depth = findBand(loop);
    if (found.depth.empty() || first->getNumResults() == 0 ||
        !llvm::all_of(first->getResultTypes(), isStageable))
      return false;
    for (auto [k, loop] : llvm::enumerate(launch)) {
      dims[scf::ForOp(loop).getInductionVar()] = DimSet{1} << k;
      followOpsBefore(loop == launch.back() ? &*first : launch[k + 1]);
    }
    for (scf::ForOp loop : found.depth) {
      followOpsBefore(loop);
      dims[loop.getInductionVar()] = depthBit;
      for (Value running : loop.getRegionIterArgs())
        dims[running] = carriedBit;
    }
    followOpsBefore(getCoreBlock().getTerminator());
    return true;
  }

  bool findSides() {
    DimSet innermost = DimSet{1} << (launch.size() - 1), lhs = 0, rhs = 0;
    for (Operation &op : getCoreBlock())
      if (op.getNumResults() != 0 && !isMemoryEffectFree(&op))
        if (DimSet along = dims.lookup(op.getResult(0)); along & depthBit)
          (along & innermost ? rhs : lhs) |= along & (2 * innermost - 1);
    rows = lhs & ~rhs;
    columns = rhs & ~lhs;
    for (auto [k, loop] : llvm::enumerate(launch))
      (rows >> k & 1      ? found.rows
       : columns >> k & 1 ? found.columns
                          : found.batch)
          .push_back(loop);
    return rows != 0 && columns != 0 &&
           llvm::none_of(found.depth, [&](scf::ForOp loop) {
             return dims.lookup(loop.getUpperBound()) & (rows | columns);
           });
  }

  bool isInCore(Value value) const {
    DimSet along = dims.lookup(value);
    return (along & carriedBit) ||
           ((along & depthBit) && (along & rows) && (along & columns));
  }

  /// The loads behind `value` vote.
  bool isDenseAlongSide(Value value, scf::ForOp side) {
    SetVector<Value> behind;
    behind.insert(value);
    int votes = 0;
    for (size_t next = 0; next < behind.size(); ++next) {
      Operation *op = behind[next].getDefiningOp();
      if (!op || op->getBlock() != &getCoreBlock())
        continue;
      behind.insert_range(inputsOf(op));
      for (const MemoryAccess &access : nest.getAccesses()) {
        if (!op->isAncestor(access.op))
          continue;
        bool isShort = getConstantIntValue(found.depth.back().getUpperBound())
                           .value_or(INT64_MAX) < 8;
        if (nest.strideOf(access, side).isNear())
          votes += isShort ? 2 : 1;
        votes -= nest.strideOf(access, found.depth.back()).isNear();
      }
    }
    return votes > 0;
  }

  bool addInput(Value value, SetVector<Operation *> &core) {
    DimSet along = dims.lookup(value);
    if (!(along & depthBit)) {
      if (!llvm::is_contained(found.invariants, value))
        found.invariants.push_back(value);
      return !(along & (rows | columns)) || isStageable(value.getType());
    }
    // A value is staged before it is widened.
    Operation *op = value.getDefiningOp();
    if (isa_and_present<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(op) &&
        op->getBlock() == &getCoreBlock() &&
        isStageable(op->getOperand(0).getType())) {
      core.insert(op);
      value = op->getOperand(0);
    }
    bool isOfColumns = along & columns;
    if (llvm::none_of(found.operands, [&](const StagedOperand &operand) {
          return operand.value == value;
        }))
      found.operands.push_back(
          {value, isOfColumns,
           isDenseAlongSide(
               value, (isOfColumns ? found.columns : found.rows).back())});
    return isStageable(value.getType());
  }

  bool findCore() {
    SetVector<Value> needed(llvm::from_range,
                            found.depth.back().getYieldedValues());
    SetVector<Operation *> core;
    for (size_t next = 0; next < needed.size(); ++next) {
      Value value = needed[next];
      Operation *op = value.getDefiningOp();
      if (!isInCore(value)) {
        if (!addInput(value, core))
          return false;
      } else if (op) {
        if (op->getBlock() != &getCoreBlock() || !isSafeToSpeculate(op) ||
            !op->hasTrait<OpTrait::Elementwise>())
          return false;
        core.insert(op);
        needed.insert_range(op->getOperands());
      }
    }
    found.core = core.takeVector();
    llvm::sort(found.core, std::mem_fn(&Operation::isBeforeInBlock));
    auto *firstOfColumns =
        llvm::partition(found.operands, [](const StagedOperand &operand) {
          return !operand.isOfColumns;
        });
    return firstOfColumns != found.operands.begin() &&
           firstOfColumns != found.operands.end();
  }

  Nest &nest;
  const Band &launch;
  Contraction found;
  DenseMap<Value, DimSet> dims;
  DimSet rows = 0, columns = 0;
};

} // namespace

std::optional<Contraction> Contraction::match(Nest &nest, const Band &launch) {
  if (!suitsTiles(launch))
    return std::nullopt;
  return ContractionMatcher(nest, launch).match();
}

std::optional<WideningProduct> Contraction::asWideningProduct() const {
  scf::ForOp loop = depth.back();
  if (loop.getNumResults() != 1 || operands.size() != 2)
    return std::nullopt;
  Value running = loop.getRegionIterArg(0);
  Operation *sum = loop.getYieldedValues().front().getDefiningOp();
  Operation *product = sum;
  if (isa_and_present<arith::AddFOp, arith::AddIOp>(sum) &&
      llvm::is_contained(sum->getOperands(), running)) {
    product = sum->getOperand(sum->getOperand(0) == running).getDefiningOp();
    if (!isa_and_present<arith::MulFOp, arith::MulIOp>(product))
      return std::nullopt;
  } else if (!isa_and_present<math::FmaOp>(sum) ||
             sum->getOperand(2) != running) {
    return std::nullopt;
  }
  using enum arith::FastMathFlags;
  if (isa<FloatType>(running.getType()) &&
      (!bitEnumContainsAll(fastMathOf(sum), reassoc | contract) ||
       !bitEnumContainsAll(fastMathOf(product), contract)))
    return std::nullopt;

  auto extensionOf = [&](const StagedOperand &operand) -> Operation * {
    for (Value factor : product->getOperands().take_front(2))
      if (Operation *op = factor.getDefiningOp();
          isa_and_present<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(op) &&
          op->getOperand(0) == operand.value)
        return op;
    return nullptr;
  };
  Operation *lhs = extensionOf(operands[0]), *rhs = extensionOf(operands[1]);
  Type factor = operands[0].value.getType();
  if (!lhs || !rhs || operands[1].value.getType() != factor)
    return std::nullopt;
  return WideningProduct{factor, running.getType(), isa<arith::ExtUIOp>(lhs),
                         isa<arith::ExtUIOp>(rhs)};
}

SmallVector<Value> multiramp::findTransposedLoads(Nest &nest,
                                                  const Band &launch,
                                                  scf::ForOp rows) {
  SmallVector<Value> loads;
  if (!suitsTiles(launch))
    return loads;
  scf::ForOp columns = launch.back();
  Operation *firstEffect =
      &*llvm::find_if(*columns.getBody(), [](Operation &op) {
        return !op.getNextNode() || !onlyReads(&op);
      });
  for (const MemoryAccess &access : nest.getAccesses()) {
    if (access.op->getBlock() != columns.getBody() ||
        !access.op->isBeforeInBlock(firstEffect) ||
        !isStageable(access.getElementType()))
      continue;
    Stride across = nest.strideOf(access, columns);
    if (across.moves() && !across.isNear() &&
        nest.strideOf(access, rows).isNear())
      loads.push_back(access.op->getResult(0));
  }
  return loads;
}
