#include "passes/FlattenRamps/Prepare/Versioning.h"

#include "lib/Analysis/Buffers.h"
#include "lib/IR/Combiners.h"
#include "lib/Transforms/ControlFlow.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace multiramp::flatten {

bool keepsOrder(AccessOpInterface write) {
  auto op = dyn_cast<AccumulateOp>(*write);
  return !op ||
         !isReorderable(op.getKind(), op.getVectorType(), op.getFastmath());
}

static SmallVector<Symbol, 2> variablesToTest(const RampAccess &access) {
  std::optional<size_t> dim = access.findUnitStrideCandidate();
  if (!dim)
    return {};
  return access.strideAlong(*dim).terms().front().factors;
}

static SmallVector<Value> sourcesOf(const IndexAnalysis &analysis,
                                    ArrayRef<Symbol> variables) {
  return llvm::map_to_vector(
      variables, [&](const Symbol &each) { return analysis.sourceOf(each); });
}

static void assumeOnes(RampAccess &access, ArrayRef<Symbol> ones) {
  auto substitute = [&](const Polynomial &value) {
    return value.substitute([&](const Symbol &variable) {
      return llvm::is_contained(ones, variable) ? Polynomial(1) : variable;
    });
  };
  for (Polynomial &stride : access.strides)
    stride = substitute(stride);
  for (MultiRamp &subscript : access.subscripts) {
    Dimensions dims(subscript.dims());
    for (Dimension &dim : dims)
      dim.stride = substitute(dim.stride);
    subscript = MultiRamp(substitute(subscript.base()), dims);
  }
}

FailureOr<RampAccess> describeAccess(IndexAnalysis &analysis,
                                     AccessOpInterface access,
                                     const PassedTests &passed) {
  FailureOr<RampAccess> described =
      RampAccess::of(analysis, access, access.getVectorType().getShape());
  if (failed(described) || !passed.unitStride.contains(access))
    return described;
  SmallVector<Symbol, 2> variables = variablesToTest(*described);
  if (std::ranges::is_permutation(sourcesOf(analysis, variables),
                                  passed.unitStride.at(access)))
    assumeOnes(*described, variables);
  return described;
}

/// Whether each lane of `value` is only broadcast along a row, as a matrix
/// product's left operand is. Scalar loads are then best at any stride.
static bool isOnlySplat(Value value) {
  while (value.hasOneUse()) {
    Operation *user = *value.user_begin();
    if (auto broadcast = dyn_cast<vector::BroadcastOp>(user))
      return cast<VectorType>(value.getType()).getShape().back() == 1 &&
             broadcast.getResultVectorType().getShape().back() > 1;
    if (!isa<CastOpInterface, vector::ShapeCastOp>(user) ||
        !isa<VectorType>(user->getResult(0).getType()))
      return false;
    value = user->getResult(0);
  }
  return false;
}

/// Code with a barrier or a shuffle cannot be versioned, since all work-items
/// must reach the same one.
static bool canBeCopied(Operation *op) {
  return !op->walk([](Operation *nested) {
              bool isLocal =
                  isa<AccessOpInterface>(nested) ||
                  isa_and_nonnull<scf::SCFDialect, memref::MemRefDialect,
                                  vector::VectorDialect>(
                      nested->getDialect()) ||
                  isMemoryEffectFree(nested);
              return isLocal ? WalkResult::advance() : WalkResult::interrupt();
            }).wasInterrupted();
}

/// The outermost loop around `access` that defines none of `sources`, or else
/// the access itself.
static Operation *outermostInvariant(Operation *access,
                                     ArrayRef<Value> sources) {
  Operation *outermost = access;
  for (Operation *op = access->getParentOp();
       isa<scf::ForOp, scf::WhileOp, scf::IfOp>(op); op = op->getParentOp()) {
    if (!canBeCopied(op) || llvm::any_of(sources, [&](Value source) {
          return op->isAncestor(source.getParentBlock()->getParentOp());
        }))
      break;
    if (!isa<scf::IfOp>(op))
      outermost = op;
  }
  return outermost;
}

static Value allAreOne(IndexAnalysis &analysis, Operation *before,
                       ArrayRef<Symbol> variables) {
  OpBuilder builder(before);
  Location loc = before->getLoc();
  Value one = arith::ConstantIndexOp::create(builder, loc, 1), all;
  for (const Symbol &variable : variables) {
    Value isOne = arith::CmpIOp::create(
        builder, loc, arith::CmpIPredicate::eq,
        analysis.materialize(builder, loc, Polynomial(variable)), one);
    all = all ? arith::AndIOp::create(builder, loc, all, isOne) : isOne;
  }
  return all;
}

/// Conditions are all built before any code moves, and outer code is copied
/// before inner, so a fallback has no tests of its own.
static void addFallbacks(Operation *root,
                         const DenseMap<Operation *, Value> &conditions) {
  SmallVector<Operation *> tested;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (conditions.contains(op))
      tested.push_back(op);
  });
  for (Operation *op : tested)
    addFallback(op, conditions.at(op));
}

static void testUnitStrides(Operation *root, PassedTests &passed) {
  IndexAnalysis analysis;
  llvm::MapVector<Operation *, SmallVector<Symbol>> tests;
  root->walk([&](AccessOpInterface access) {
    FailureOr<RampAccess> described = describeAccess(analysis, access, passed);
    if (failed(described) ||
        (isa<LoadOp>(access) && isOnlySplat(access->getResult(0))))
      return;
    SmallVector<Symbol, 2> variables = variablesToTest(*described);
    if (variables.empty())
      return;
    SmallVector<Value> sources = sourcesOf(analysis, variables);
    SmallVector<Symbol> &test = tests[outermostInvariant(access, sources)];
    for (const Symbol &variable : variables)
      if (!llvm::is_contained(test, variable))
        test.push_back(variable);
    passed.unitStride[access] = sources;
  });
  DenseMap<Operation *, Value> conditions;
  for (auto &[op, variables] : tests)
    conditions[op] = allAreOne(analysis, op, variables);
  addFallbacks(root, conditions);
}

static void testOverlap(Operation *root, PassedTests &passed) {
  IndexAnalysis analysis;
  DenseMap<Operation *, Value> conditions;
  root->walk([&](AccessOpInterface access) {
    if (isa<LoadOp>(access))
      return;
    FailureOr<RampAccess> described = describeAccess(analysis, access, passed);
    if (failed(described))
      return;
    AccumulationPlan plan = planAccumulation(*described, keepsOrder(access));
    if (!plan.aliasTest)
      return;
    OpBuilder builder(access);
    conditions[access] =
        analysis.materialize(builder, access.getLoc(), *plan.aliasTest);
    passed.aliasFree.insert(access);
  });
  addFallbacks(root, conditions);
}

PassedTests versionRunTimeStrides(Operation *root) {
  PassedTests passed;
  testUnitStrides(root, passed);
  testOverlap(root, passed);
  return passed;
}

} // namespace multiramp::flatten
