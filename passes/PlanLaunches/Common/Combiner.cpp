#include "passes/PlanLaunches/Common/Combiner.h"

#include "lib/IR/Walks.h"
#include "multiramp/IR/Ops.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

Combiner::Combiner(scf::ForOp loop)
    : loop(loop), types(loop.getResultTypes()),
      recurrences(matchRecurrences(loop)) {
  // Partial results can overflow, or be infinite, where the total is not.
  for (const Recurrence &recurrence : recurrences) {
    if (!recurrence.custom)
      llvm::for_each(recurrence.reduction->combiners, dropValuePromises);
    else
      for (Operation *op : recurrence.custom->ops)
        op->walk(dropValuePromises);
  }
}

bool Combiner::hasIdentity() const {
  return llvm::none_of(recurrences, [](const Recurrence &recurrence) {
    return recurrence.custom.has_value();
  });
}

bool Combiner::isExact() const {
  return hasIdentity() && llvm::none_of(types, llvm::IsaPred<FloatType>);
}

ValueList Combiner::combine(ImplicitLocOpBuilder &b, ValueRange lhs,
                            ValueRange rhs, arith::FastMathFlags flags) const {
  ValueList results;
  for (auto [recurrence, left, right] :
       llvm::zip_equal(recurrences, lhs, rhs)) {
    if (!recurrence.custom) {
      results.push_back(createCombiner(
          b, b.getLoc(), recurrence.reduction->kind, left, right, flags));
      continue;
    }
    const CustomReduction &custom = *recurrence.custom;
    IRMapping mapping;
    mapping.map(loop.getRegionIterArg(custom.position), left);
    mapping.map(custom.contribution, right);
    for (Operation *op : custom.ops)
      b.clone(*op, mapping);
    results.push_back(
        mapping.lookupOrDefault(loop.getYieldedValues()[custom.position]));
  }
  return results;
}

ValueList Combiner::emitIteration(ImplicitLocOpBuilder &b, ValueRange running,
                                  ValueList terms) const {
  for (auto [recurrence, term] : llvm::zip_equal(recurrences, terms))
    if (recurrence.custom)
      term = ContributionOp::create(b, term.getType(), term);
  return combine(b, running, terms, arith::FastMathFlags::reassoc);
}

ValueList Combiner::emitContributions(ImplicitLocOpBuilder &b,
                                      IRMapping mapping) const {
  DenseSet<Value> partials;
  ValueList contributions;
  for (auto [recurrence, running, next] : llvm::zip_equal(
           recurrences, loop.getRegionIterArgs(), loop.getYieldedValues())) {
    contributions.push_back(recurrence.custom ? recurrence.custom->contribution
                                              : next);
    if (recurrence.custom)
      partials.insert(running);
    else
      mapping.map(running,
                  createIdentity(b, b.getLoc(), recurrence.reduction->kind,
                                 running.getType()));
  }
  auto isPartial = [&](Value value) { return partials.contains(value); };
  for (Operation &op : loop.getBody()->without_terminator()) {
    if (llvm::any_of(inputsOf(&op), isPartial))
      partials.insert_range(op.getResults());
    else
      b.clone(op, mapping);
  }
  for (Value &contribution : contributions)
    contribution = mapping.lookupOrDefault(contribution);
  return contributions;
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
        b, hasIdentity() ? identityOf(recurrences[k].reduction->kind, type)
                         : b.getZeroAttr(type)));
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
