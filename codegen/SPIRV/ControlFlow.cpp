#include "codegen/SPIRV/Kernel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace multiramp::tospirv {

/// SPIR-V cannot choose between variables at run time, so the memrefs that meet
/// in one value must be buffers, or lie in one variable.
static void checkStorage(Kernel &kernel, Operation *op, const Bundle &first,
                         const Bundle &second) {
  for (auto [a, b] : llvm::zip_equal(first.storage, second.storage))
    if (a.variable != b.variable)
      kernel.reject(op, "chooses at run time between a private array and "
                        "another memref, which is not supported on Vulkan");
}

/// Lowers a region that has no arguments, and returns what it yields.
static Bundle lowerBranch(Kernel &kernel, Region &region) {
  if (region.empty())
    return {};
  kernel.lowerBlock(region.front());
  return kernel.bundle(region.front().getTerminator()->getOperands());
}

static void lowerIf(Kernel &kernel, scf::IfOp op) {
  Bundle first, second;
  Values results = kernel.b.ifElse(
      kernel.scalar(op.getCondition()),
      [&] { return (first = lowerBranch(kernel, op.getThenRegion())).scalars; },
      [&] {
        return (second = lowerBranch(kernel, op.getElseRegion())).scalars;
      });
  checkStorage(kernel, op, first, second);
  kernel.define(op.getResults(), Bundle{results, first.storage});
}

// One test after another, so that many cases do not nest. OpSwitch would do,
// but drivers differ in their support for a 64-bit selector.
static void lowerSwitch(Kernel &kernel, scf::IndexSwitchOp op) {
  Emitter &b = kernel.b;
  Values results;
  for (Type type : op.getResultTypes())
    results.append(undefinedValue(b, type));
  Bundle last;
  auto lowerCase = [&](Value matches, Region &region) {
    results = b.ifElse(
        matches, [&] { return (last = lowerBranch(kernel, region)).scalars; },
        [&] { return results; });
  };

  Values matches;
  Value anyMatches = b.integer(b.getI1Type(), 0);
  for (int64_t value : op.getCases()) {
    matches.push_back(
        b.test<spirv::IEqualOp>(kernel.scalar(op.getArg()), b.int64(value)));
    anyMatches = b.test<spirv::LogicalOrOp>(anyMatches, matches.back());
  }
  lowerCase(b.test<spirv::LogicalNotOp>(anyMatches), op.getDefaultRegion());
  Bundle first = last;
  for (auto [match, region] : llvm::zip_equal(matches, op.getCaseRegions())) {
    lowerCase(match, region);
    checkStorage(kernel, op, first, last);
  }
  kernel.define(op.getResults(), Bundle{results, first.storage});
}

static void lowerFor(Kernel &kernel, scf::ForOp op) {
  Emitter &b = kernel.b;
  Bundle initial = kernel.bundle(op.getInitArgs());
  // The counter goes last, where `define` leaves it over.
  Values state = initial.scalars;
  state.push_back(kernel.scalar(op.getLowerBound()));
  Value end = kernel.scalar(op.getUpperBound());
  if (widthOf(end) == 1)
    return kernel.reject(op, "counts in i1, which is not supported on Vulkan");

  auto test = [&](const Values &now) {
    return op.getUnsignedCmp() ? b.test<spirv::ULessThanOp>(now.back(), end)
                               : b.test<spirv::SLessThanOp>(now.back(), end);
  };
  auto body = [&](const Values &now) {
    kernel.define(op.getInductionVar(), Values{now.back()});
    kernel.define(op.getRegionIterArgs(), Bundle{now, initial.storage});
    Bundle next = lowerBranch(kernel, op.getRegion());
    checkStorage(kernel, op, initial, next);
    next.scalars.push_back(b.add(now.back(), kernel.scalar(op.getStep())));
    return next.scalars;
  };
  kernel.define(op.getResults(),
                Bundle{b.loop(state, test, body), initial.storage});
}

// The state of the loop is the arguments of the first region, then the results,
// and then whether to go on.
static void lowerWhile(Kernel &kernel, scf::WhileOp op) {
  Emitter &b = kernel.b;
  Bundle initial = kernel.bundle(op.getInits());
  size_t count = initial.scalars.size();
  Values state = initial.scalars;
  for (Type type : op.getResultTypes())
    state.append(undefinedValue(b, type));
  state.push_back(b.integer(b.getI1Type(), 1));

  Bundle results;
  auto lowerAfter = [&] {
    kernel.define(op.getAfterArguments(), results);
    Bundle next = lowerBranch(kernel, op.getAfter());
    checkStorage(kernel, op, initial, next);
    return next.scalars;
  };
  auto body = [&](const Values &now) {
    kernel.define(op.getBeforeArguments(), Bundle{now, initial.storage});
    kernel.lowerBlock(*op.getBeforeBody());
    results = kernel.bundle(op.getConditionOp().getArgs());
    Value proceeds = kernel.scalar(op.getConditionOp().getCondition());
    Values next = b.ifElse(proceeds, lowerAfter, [&] {
      return Values(ArrayRef(now).take_front(count));
    });
    next.append(results.scalars);
    next.push_back(proceeds);
    return next;
  };
  state = b.loop(state, [](const Values &now) { return now.back(); }, body);
  results.scalars.assign(state.begin() + count, state.end() - 1);
  kernel.define(op.getResults(), results);
}

static void lowerSelect(Kernel &kernel, arith::SelectOp op) {
  Bundle result = kernel.bundle(op.getTrueValue());
  Bundle other = kernel.bundle(op.getFalseValue());
  checkStorage(kernel, op, result, other);
  for (auto [field, otherField] :
       llvm::zip_equal(result.scalars, other.scalars))
    field =
        kernel.b.select(kernel.scalar(op.getCondition()), field, otherField);
  kernel.define(op->getResults(), result);
}

bool lowerControlFlow(Kernel &kernel, Operation *op) {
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
