#include "passes/PlanLaunches/Combiner.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

static std::optional<CombiningKind> kindOf(Block &combiner) {
  Operation *op = &combiner.front();
  std::optional<CombiningKind> kind = combiningKindOf(op);
  if (!kind || op->getNextNode() != combiner.getTerminator() ||
      combiner.getTerminator()->getOperand(0) != op->getResult(0))
    return std::nullopt;
  bool takesBoth = llvm::all_of(combiner.getArguments(), [&](Value argument) {
    return llvm::is_contained(op->getOperands(), argument);
  });
  return takesBoth ? kind : std::nullopt;
}

Combiner::Combiner(scf::ParallelOp loop)
    : regions(loop.getBody()->getTerminator()->getRegions()),
      types(loop.getResultTypes()) {
  for (Region &region : regions) {
    region.walk(dropValuePromises);
    if (std::optional<CombiningKind> kind = kindOf(region.front()))
      kinds.push_back(*kind);
  }
}

bool Combiner::isExact() const {
  return hasIdentity() && llvm::none_of(types, llvm::IsaPred<FloatType>);
}

ValueList Combiner::combine(ImplicitLocOpBuilder &b, ValueRange lhs,
                            ValueRange rhs) const {
  ValueList results;
  for (auto [region, left, right] : llvm::zip_equal(regions, lhs, rhs)) {
    Block &block = region.front();
    IRMapping mapping;
    mapping.map(block.getArguments(), ValueList{left, right});
    for (Operation &op : block.without_terminator())
      b.clone(op, mapping);
    results.push_back(
        mapping.lookupOrDefault(block.getTerminator()->getOperand(0)));
  }
  return results;
}

ValueList Combiner::combineIf(ImplicitLocOpBuilder &b, Value condition,
                              ValueRange lhs,
                              function_ref<ValueList()> rhs) const {
  return emitIf(
      b, condition, types, [&] { return combine(b, lhs, rhs()); },
      [&] { return ValueList(lhs); });
}

ValueList Combiner::emptyAccumulator(ImplicitLocOpBuilder &b) const {
  ValueList accumulator;
  for (auto [k, type] : llvm::enumerate(types))
    accumulator.push_back(arith::ConstantOp::create(
        b, hasIdentity() ? identityOf(kinds[k], type) : b.getZeroAttr(type)));
  if (!hasIdentity())
    accumulator.push_back(arith::ConstantOp::create(b, b.getBoolAttr(false)));
  return accumulator;
}

ValueList Combiner::accumulate(ImplicitLocOpBuilder &b, ValueRange accumulator,
                               ValueRange values) const {
  if (hasIdentity())
    return combine(b, accumulator, values);
  ValueList next = combineIf(b, accumulator.back(), values,
                             [&] { return valuesOf(accumulator); });
  next.push_back(arith::ConstantOp::create(b, b.getBoolAttr(true)));
  return next;
}
