#include "codegen/SPIRV/KernelLowering.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace multiramp::tospirv {

/// SPIR-V cannot choose between variables at run time, so the memrefs that meet
/// in one value must be buffers, or lie in one variable.
static void checkStorage(KernelLowering &kernel, Operation *op,
                         const FlatValues &first, const FlatValues &second) {
  for (auto [a, b] : llvm::zip_equal(first.storage, second.storage))
    if (a.variable != b.variable)
      kernel.reject(op, "chooses at run time between a private array and "
                        "another memref, which is not supported on Vulkan");
}

/// Lowers a region that has no arguments, and returns what it yields.
static FlatValues lowerBranch(KernelLowering &kernel, Region &region) {
  if (region.empty())
    return {};
  kernel.lowerBlock(region.front());
  return kernel.bundle(region.front().getTerminator()->getOperands());
}

static void lowerIf(KernelLowering &kernel, scf::IfOp op) {
  FlatValues first, second;
  ScalarList results = kernel.b.ifElse(
      kernel.scalar(op.getCondition()),
      [&] { return (first = lowerBranch(kernel, op.getThenRegion())).scalars; },
      [&] {
        return (second = lowerBranch(kernel, op.getElseRegion())).scalars;
      });
  checkStorage(kernel, op, first, second);
  kernel.define(op.getResults(), FlatValues{results, first.storage});
}

// One test after another, so that many cases do not nest. OpSwitch would do,
// but drivers differ in their support for a 64-bit selector.
static void lowerSwitch(KernelLowering &kernel, scf::IndexSwitchOp op) {
  SpirvBuilder &b = kernel.b;
  ScalarList results;
  for (Type type : op.getResultTypes())
    results.append(undefinedValue(b, type));
  FlatValues last;
  auto lowerCase = [&](Value matches, Region &region) {
    results = b.ifElse(
        matches, [&] { return (last = lowerBranch(kernel, region)).scalars; },
        [&] { return results; });
  };

  ScalarList matches;
  Value anyMatches = b.integer(b.getI1Type(), 0);
  for (int64_t value : op.getCases()) {
    matches.push_back(
        b.test<spirv::IEqualOp>(kernel.scalar(op.getArg()), b.int64(value)));
    anyMatches = b.test<spirv::LogicalOrOp>(anyMatches, matches.back());
  }
  lowerCase(b.test<spirv::LogicalNotOp>(anyMatches), op.getDefaultRegion());
  FlatValues first = last;
  for (auto [match, region] : llvm::zip_equal(matches, op.getCaseRegions())) {
    lowerCase(match, region);
    checkStorage(kernel, op, first, last);
  }
  kernel.define(op.getResults(), FlatValues{results, first.storage});
}

static void lowerFor(KernelLowering &kernel, scf::ForOp op) {
  SpirvBuilder &b = kernel.b;
  FlatValues initial = kernel.bundle(op.getInitArgs());
  // The counter goes last, where `define` leaves it over.
  ScalarList state = initial.scalars;
  state.push_back(kernel.scalar(op.getLowerBound()));
  Value end = kernel.scalar(op.getUpperBound());
  if (widthOf(end) == 1)
    return kernel.reject(op, "counts in i1, which is not supported on Vulkan");

  auto test = [&](const ScalarList &now) {
    return op.getUnsignedCmp() ? b.test<spirv::ULessThanOp>(now.back(), end)
                               : b.test<spirv::SLessThanOp>(now.back(), end);
  };
  auto body = [&](const ScalarList &now) {
    kernel.define(op.getInductionVar(), ScalarList{now.back()});
    kernel.define(op.getRegionIterArgs(), FlatValues{now, initial.storage});
    FlatValues next = lowerBranch(kernel, op.getRegion());
    checkStorage(kernel, op, initial, next);
    next.scalars.push_back(b.add(now.back(), kernel.scalar(op.getStep())));
    return next.scalars;
  };
  kernel.define(op.getResults(),
                FlatValues{b.loop(state, test, body), initial.storage});
}

// The state of the loop is the arguments of the first region, then the results,
// and then whether to go on.
static void lowerWhile(KernelLowering &kernel, scf::WhileOp op) {
  SpirvBuilder &b = kernel.b;
  FlatValues initial = kernel.bundle(op.getInits());
  size_t count = initial.scalars.size();
  ScalarList state = initial.scalars;
  for (Type type : op.getResultTypes())
    state.append(undefinedValue(b, type));
  state.push_back(b.integer(b.getI1Type(), 1));

  FlatValues results;
  auto lowerAfter = [&] {
    kernel.define(op.getAfterArguments(), results);
    FlatValues next = lowerBranch(kernel, op.getAfter());
    checkStorage(kernel, op, initial, next);
    return next.scalars;
  };
  auto body = [&](const ScalarList &now) {
    kernel.define(op.getBeforeArguments(), FlatValues{now, initial.storage});
    kernel.lowerBlock(*op.getBeforeBody());
    results = kernel.bundle(op.getConditionOp().getArgs());
    Value proceeds = kernel.scalar(op.getConditionOp().getCondition());
    ScalarList next = b.ifElse(proceeds, lowerAfter, [&] {
      return ScalarList(ArrayRef(now).take_front(count));
    });
    next.append(results.scalars);
    next.push_back(proceeds);
    return next;
  };
  state = b.loop(state, [](const ScalarList &now) { return now.back(); }, body);
  results.scalars.assign(state.begin() + count, state.end() - 1);
  kernel.define(op.getResults(), results);
}

static void lowerSelect(KernelLowering &kernel, arith::SelectOp op) {
  FlatValues result = kernel.bundle(op.getTrueValue());
  FlatValues other = kernel.bundle(op.getFalseValue());
  checkStorage(kernel, op, result, other);
  for (auto [field, otherField] :
       llvm::zip_equal(result.scalars, other.scalars))
    field =
        kernel.b.select(kernel.scalar(op.getCondition()), field, otherField);
  kernel.define(op->getResults(), result);
}

bool lowerControlFlow(KernelLowering &kernel, Operation *op) {
  bool isKnown = true;
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](scf::IfOp op) { lowerIf(kernel, op); })
      .Case([&](scf::IndexSwitchOp op) { lowerSwitch(kernel, op); })
      .Case([&](scf::ForOp op) { lowerFor(kernel, op); })
      .Case([&](scf::WhileOp op) { lowerWhile(kernel, op); })
      .Case([&](arith::SelectOp op) { lowerSelect(kernel, op); })
      .Case<scf::ExecuteRegionOp, memref::AllocaScopeOp>([&](Operation *) {
        kernel.define(op->getResults(), lowerBranch(kernel, op->getRegion(0)));
      })
      .Default([&](Operation *) { isKnown = false; });
  return isKnown;
}

} // namespace multiramp::tospirv
