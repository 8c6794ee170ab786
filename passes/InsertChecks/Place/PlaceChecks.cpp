#include "passes/InsertChecks/Place/PlaceChecks.h"

#include "lib/IR/CheckMessages.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/ControlFlow.h"
#include "passes/InsertChecks/Place/ClosedForm.h"
#include "passes/InsertChecks/Place/InPlace.h"
#include "passes/InsertChecks/Place/Inspector.h"
#include "passes/InsertChecks/Place/Kernels.h"
#include "passes/InsertChecks/Prove/Prover.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;

/// Whether `test` holds for a typical call, whose sizes are equal and large.
static bool isLikely(Integers &integers, const Sufficient &test) {
  constexpr int64_t large = 1024;
  for (int64_t scalars : {large, int64_t{1}}) {
    auto holds = [&](const Polynomial &value) {
      Polynomial typical = value.substitute([&](const Symbol &variable) {
        bool isSize =
            integers.sourceOf(variable).getDefiningOp<memref::DimOp>();
        Interval range = variable.range();
        return std::clamp(isSize ? large : scalars, range.min, range.max);
      });
      return typical.asConstant().value_or(-1) >= 0;
    };
    for (const Sufficient::Conjunction &alternative : test.getAlternatives())
      if (llvm::all_of(alternative, holds))
        return true;
  }
  return false;
}

/// The prover takes little from `i % 2 == 0` or `i & bit == 0`. Its test could
/// then fail in every call, and the inspector would always run.
static bool isUnderEquality(Operation *check) {
  for (auto branch = check->getParentOfType<scf::IfOp>(); branch;
       branch = branch->getParentOfType<scf::IfOp>())
    if (auto compare = branch.getCondition().getDefiningOp<arith::CmpIOp>())
      if (compare.getPredicate() == arith::CmpIPredicate::eq ||
          compare.getPredicate() == arith::CmpIPredicate::ne)
        return true;
  return false;
}

static Operation *findOutermostLoop(Operation *op) {
  Operation *outermost = nullptr;
  for (; !isa<FunctionOpInterface>(op); op = op->getParentOp())
    if (isa<LoopLikeOpInterface>(op))
      outermost = op;
  return outermost;
}

/// Puts `fallback` in a branch that is always taken, and has `mr.variant`. What
/// later passes move out of the loop is then still marked as cold.
static void markSurroundings(LoopLikeOpInterface fallback, Value passes) {
  ValueList starts(fallback.getInits());
  if (TypeRange(ValueRange(starts)) != fallback->getResultTypes())
    return;
  ImplicitLocOpBuilder b(fallback.getLoc(), fallback);
  Value no = arith::ConstantIntOp::create(b, 0, 1);
  Value fails = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, passes, no);
  auto branch = scf::IfOp::create(b, fallback->getResultTypes(), fails,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  branch->setAttr(variantAttrName, b.getUnitAttr());
  fallback->replaceAllUsesWith(branch);
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, starts);
  b.setInsertionPointToStart(branch.thenBlock());
  fallback->moveBefore(scf::YieldOp::create(b, fallback->getResults()));
}

namespace {

/// The checks that one test makes unnecessary.
struct TestedChecks {
  SmallVector<CheckOp> checks;
  SmallVector<Sufficient, 0> tests;
  Value passes;
};

class Placer {
public:
  Placer(FunctionOpInterface function, ArrayRef<Counter> ids, Coverage coverage,
         Obligations &obligations, LaunchedKernels &launched)
      : function(function), coverage(coverage), obligations(obligations),
        launched(launched), kernelLoops(copyKernels()), integers(function, ids),
        closedForms(integers) {}

  void run() {
    SmallVector<CheckOp> checks;
    function->walk<WalkOrder::PreOrder>([&](CheckOp check) {
      if (!isRefusal(check))
        checks.push_back(check);
    });
    for (CheckOp check : checks)
      place(check);
    emitTests();
    if (isa<gpu::GPUFuncOp>(*function))
      countIterations(integers);

    // From here on, `integers` knows values that no longer exist.
    for (CheckOp check : replaced)
      obligations.erase(check);
    for (Operation *loop : kernelLoops) {
      loop->walk([&](Operation *op) {
        obligations.ofCheck.erase(op);
        obligations.elementLoops.erase(op);
      });
      loop->erase();
    }
    PromiseDropper dropper;
    dropper.dropBehind(checkedValues);
    for (auto &[nest, version] : versions)
      addVersion(nest, version);
    markEarlyChecks();
  }

private:
  enum Batch : uint8_t { Always, InFallback };

  SmallVector<Operation *> copyKernels() {
    SmallVector<gpu::LaunchFuncOp> launches;
    if (coverage != Coverage::InPlace)
      function->walk([&](gpu::LaunchFuncOp op) { launches.push_back(op); });
    SmallVector<Operation *> loops;
    for (gpu::LaunchFuncOp launch : launches) {
      gpu::GPUFuncOp kernel = findKernel(launch, launched.symbols);
      ++launched.launchesOfKernel[kernel];
      IRMapping copies;
      Operation *loop = createKernelAsLoop(launch, kernel, copies);
      if (!loop)
        continue;
      loops.push_back(loop);
      kernel.walk([&](CheckOp check) {
        if (Operation *copy = copies.lookupOrNull(check.getOperation())) {
          originals[copy] = check;
          Obligation same = obligations.ofCheck.lookup(check);
          obligations.ofCheck[copy] = std::move(same);
        }
      });
    }
    return loops;
  }

  Prover &proverFor(Reading reading, unsigned level) {
    return provers.try_emplace({reading, level}, integers, reading, level)
        .first->second;
  }

  Copier &copierAt(Operation *anchor) {
    return copiers.try_emplace(anchor, integers, anchor).first->second;
  }

  Sufficient prove(CheckOp check, Obligation::Kind kind, Reading reading,
                   unsigned level) {
    if (kind != Obligation::Overflow)
      return proverFor(reading, level)
          .proveTrue(check.getCondition(), check->getBlock());
    Sufficient exact = Sufficient::always();
    for (Value value : check.getValues())
      exact &= proverFor(Reading::Ideal, level).proveExact(value);
    return exact;
  }

  Sufficient findTest(CheckOp check, Obligation::Kind kind, unsigned level) {
    Sufficient test = prove(check, kind, Reading::Exact, level);
    return test |= prove(check, kind, Reading::Ideal, level);
  }

  /// A subscript that is clamped to its array needs only that the array has an
  /// element, and that can be tested further out.
  bool reduceToFirstElement(CheckOp check) {
    Value size = check.getValues()[1];
    if (integers.levelOf(check.getValues()[0]) <= integers.levelOf(size))
      return false;
    auto isEnough = [&](Reading reading) {
      Fact hasElement = {integers.read(size, reading) - 1, {size}};
      return proverFor(reading, 0)
          .proveTrue(check.getCondition(), check->getBlock(), {hasElement})
          .isAlways();
    };
    if (!isEnough(Reading::Exact) && !isEnough(Reading::Ideal))
      return false;
    ImplicitLocOpBuilder b(check.getLoc(), check);
    Value zero = arith::ConstantIndexOp::create(b, 0);
    check->setOperands(
        {arith::CmpIOp::create(b, arith::CmpIPredicate::ult, zero, size), zero,
         size});
    return true;
  }

  /// A load and the store that follows it often need the same check. Gives the
  /// earlier one.
  CheckOp findEarlier(CheckOp check) {
    CheckOp &earlier = lastChecks[{check.getValues()[0], check.getValues()[1]}];
    if (earlier && earlier->getBlock()->findAncestorOpInBlock(*check))
      return earlier;
    earlier = check;
    return nullptr;
  }

  /// The check is proved, or is made at the start of the call.
  void settle(CheckOp check) {
    if (Operation *original = originals.lookup(check))
      ++launched.launchesThatSettleCheck[original];
    else
      replaced.push_back(check);
  }

  void place(CheckOp check) {
    Obligation obligation = obligations.ofCheck.lookup(check);
    Obligation::Kind kind = obligation.kind;
    bool isSubscript = kind == Obligation::Subscript;
    auto findHoist = [&] {
      return Hoist::find(integers, check, isSubscript, [&](Operation *around) {
        return coverage != Coverage::InPlace ||
               obligations.elementLoops.contains(around);
      });
    };
    if (int launches = launched.launchesOfKernel.lookup(function);
        launches > 0 &&
        launched.launchesThatSettleCheck.lookup(check) == launches)
      return settle(check);
    // A kernel's start is not that of a call.
    if (coverage == Coverage::StartOfCall && kind != Obligation::Assertion &&
        isa<gpu::GPUFuncOp>(*function))
      return replaced.push_back(check);
    if (prove(check, kind, Reading::Exact, 0).isAlways())
      return settle(check);
    Hoist hoist = findHoist();
    if (coverage == Coverage::InPlace)
      return keep(check, obligation, hoist, Always);

    Sufficient test;
    if (hoist.anchor != function) {
      if (test = findTest(check, kind, 0); test.isAlways())
        return settle(check);
      if (isSubscript && !test.isNever() && reduceToFirstElement(check))
        hoist = findHoist();
    }
    if (hoist.anchor == function) {
      closedForms.add(check, obligation, hoist, Always);
      llvm::append_range(checkedValues, check.getValues().take_front(
                                            !originals.contains(check)));
      return settle(check);
    }
    if (!test.isNever() && isa<func::FuncOp>(*function) &&
        canInspect(integers, check) &&
        (isLikely(integers, test) || !isUnderEquality(check))) {
      TestedChecks &group =
          inspected[function.front().findAncestorOpInBlock(*check)];
      group.checks.push_back(check);
      group.tests.push_back(test);
      return settle(check);
    }
    if (originals.contains(check))
      return;
    if (coverage == Coverage::StartOfCall &&
        (kind != Obligation::Assertion || check->hasAttr(assertionAttrName)))
      return replaced.push_back(check);

    Operation *nest = findOutermostLoop(hoist.anchor->getParentOp());
    bool isVersioned = isSubscript && nest && tryVersion(check, nest);
    keep(check, obligation, hoist, isVersioned ? InFallback : Always);
  }

  bool tryVersion(CheckOp check, Operation *nest) {
    auto [entry, isNew] = meetsOthers.try_emplace(nest);
    if (isNew)
      entry->second = containsOp<gpu::BarrierOp, SubgroupBarrierOp,
                                 gpu::ShuffleOp, ContractOp, LoadFragmentsOp,
                                 gpu::SubgroupReduceOp, gpu::AllReduceOp>(nest);
    if (entry->second)
      return false;
    Sufficient test = findTest(check, Obligation::Subscript,
                               integers.depthOf(nest->getBlock()));
    if (!isLikely(integers, test))
      return false;
    versions[nest].tests.push_back(test);
    return true;
  }

  /// The check runs in the course of the call.
  void keep(CheckOp check, const Obligation &obligation, const Hoist &hoist,
            Batch batch) {
    bool isSubscript = obligation.kind == Obligation::Subscript;
    if (batch == Always) {
      llvm::for_each(obligation.guarded, markGuarded);
      llvm::append_range(checkedValues, check->getOperands());
    }
    if (hoist.anchor != check) {
      closedForms.add(check, obligation, hoist, batch);
      return replaced.push_back(check);
    }
    if (isSubscript && batch == Always && findEarlier(check))
      return replaced.push_back(check);
    if (isSubscript)
      narrowComparison(check);
    if (batch == InFallback)
      versions[findOutermostLoop(check)].checks.push_back(check);
  }

  void evaluate(TestedChecks &group, Copier &copier) {
    // Tests merge into one, unless that would drop alternatives.
    SmallVector<Sufficient, 0> parts;
    for (const Sufficient &test : group.tests) {
      Sufficient both = parts.empty() ? Sufficient::never() : parts.back();
      both &= test;
      if (both.isNever() || both.getAlternatives().size() > 2)
        parts.push_back(test);
      else
        parts.back() = both;
    }
    for (const Sufficient &part : parts) {
      Value passes = copier.evaluate(part);
      group.passes =
          group.passes
              ? copier.b.createOrFold<arith::AndIOp>(group.passes, passes)
              : passes;
    }
  }

  void markRefusal(CheckOp check) {
    if (isa<func::FuncOp>(*function) && function.isPublic())
      check->setAttr(refusalAttrName, UnitAttr::get(check.getContext()));
  }

  /// A check that comes before every write refuses the call, wherever it is
  /// from.
  void markEarlyChecks() {
    auto mayWrite = [](Operation *op) {
      return !isa<CheckOp, memref::LoadOp, memref::AllocOp, memref::AllocaOp>(
                 op) &&
             !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
             !isMemoryEffectFree(op);
    };
    for (Operation &op : function.front()) {
      if (auto check = dyn_cast<CheckOp>(op))
        markRefusal(check);
      else if (contains(&op, mayWrite))
        return;
    }
  }

  void emitTests() {
    Copier &start = copierAt(function);
    closedForms.emit([&](Operation *op) -> Copier & { return copierAt(op); },
                     [&](CheckOp check, int batch) {
                       if (matchPattern(check.getCondition(), m_One()))
                         check.erase();
                       else if (batch == InFallback)
                         versions[findOutermostLoop(check)].checks.push_back(
                             check);
                     });
    for (auto &[op, group] : inspected) {
      start.b.setLoc(op->getLoc());
      evaluate(group, start);
      emitInspector(integers, start, group.passes, group.checks,
                    [&](CheckOp check) { markRefusal(check); });
    }
    for (auto &[nest, version] : versions)
      evaluate(version, copierAt(nest));
  }

  /// The fallback keeps the checks. It is cold, so it stays small.
  void addVersion(Operation *nest, const TestedChecks &version) {
    Operation *fallback = addFallback(nest, version.passes);
    PromiseDropper dropper;
    fallback->walk([&](Operation *op) {
      if (isa<LoopLikeOpInterface>(op)) {
        op->removeAttr(requestAttrName);
        op->removeAttr(scheduleAttrName);
        op->setAttr(variantAttrName, UnitAttr::get(op->getContext()));
      } else if (op->getNumRegions() == 0) {
        markGuarded(op);
        dropper.dropBehind(op->getResults());
      }
    });
    markSurroundings(cast<LoopLikeOpInterface>(fallback), version.passes);
    for (CheckOp check : version.checks)
      obligations.erase(check);
  }

  FunctionOpInterface function;
  Coverage coverage;
  Obligations &obligations;
  LaunchedKernels &launched;
  /// From the checks in `kernelLoops` to those of the kernels.
  DenseMap<Operation *, Operation *> originals;
  SmallVector<Operation *> kernelLoops;
  Integers integers;
  std::map<std::pair<Reading, unsigned>, Prover> provers;
  std::map<Operation *, Copier> copiers;
  DenseMap<std::pair<Value, Value>, CheckOp> lastChecks;
  /// Whether work-items wait for each other in a nest, so that all must take
  /// one version.
  DenseMap<Operation *, bool> meetsOthers;

  ClosedForms closedForms;
  /// By the op of the function's body that holds the checks.
  llvm::MapVector<Operation *, TestedChecks> inspected, versions;
  SmallVector<CheckOp> replaced;
  SmallVector<Value> checkedValues;
};

} // namespace

void checks::placeChecks(FunctionOpInterface function, ArrayRef<Counter> ids,
                         Coverage coverage, Obligations &obligations,
                         LaunchedKernels &launched) {
  Placer(function, ids, coverage, obligations, launched).run();
}
