#include "lib/Transforms/Normalize/Normalize.h"

#include "lib/Analysis/MemoryAccess.h"
#include "lib/Analysis/Speculation.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Loops.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace multiramp;

static SmallVector<Operation *> opsOf(Operation *scope) {
  SmallVector<Operation *> ops;
  walkNest(scope, [&](Operation *op) { ops.push_back(op); });
  return ops;
}

/// Turns a linear address into subscripts, of the buffer or of a flat view.
static LogicalResult delinearize(Address &address, IndexAnalysis &analysis,
                                 Operation *scope) {
  auto type = cast<MemRefType>(address.buffer.getType());
  if (!type.getLayout().isIdentity())
    return failure();
  if (!isDefinedInside(address.buffer, scope)) {
    Polynomial size = 1;
    for (int64_t dim = 0; dim < type.getRank(); ++dim)
      size = size * analysis.size(address.buffer, dim);
    OpBuilder builder(scope);
    Location loc = address.buffer.getLoc();
    address.buffer = memref::ReinterpretCastOp::create(
        builder, loc, MemRefType::Builder(type).setShape(ShapedType::kDynamic),
        address.buffer, builder.getIndexAttr(0),
        OpFoldResult(analysis.materialize(builder, loc, size)),
        OpFoldResult(builder.getIndexAttr(1)));
    return success();
  }
  if (!type.hasStaticShape())
    return failure();
  Polynomial rest = address.subscripts.pop_back_val();
  for (int64_t size : llvm::reverse(type.getShape())) {
    address.subscripts.insert(address.subscripts.begin(), rest.mod(size));
    rest = rest.floorDiv(size);
  }
  return success();
}

/// Whether each element of `view` lies within the shape of `buffer`, from which
/// it derives. A `reinterpret_cast` can reach any part of the allocation, even
/// through a source that shows only some of it.
static bool staysWithin(Value view, Value buffer) {
  if (isa_and_present<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(
          buffer.getDefiningOp()) ||
      (isa<BlockArgument>(buffer) &&
       isa<FunctionOpInterface>(buffer.getParentBlock()->getParentOp())))
    return true;
  for (; view != buffer; view = view.getDefiningOp()->getOperand(0))
    if (view.getDefiningOp<memref::ReinterpretCastOp>())
      return false;
  return true;
}

/// A view that differs from iteration to iteration has no vector form, but its
/// accesses do.
static void foldView(Operation *op, IndexAnalysis &analysis, Operation *scope) {
  std::optional<AccessOperands> operands = AccessOperands::of(op);
  if (!operands || !isDefinedInside(operands->memref->get(), scope))
    return;
  Value view = operands->memref->get();
  Address address =
      Address::resolve(analysis, view, operands->indices.getAsOperandRange());
  if (address.buffer == view || !staysWithin(view, address.buffer) ||
      (address.isLinear && failed(delinearize(address, analysis, scope))) ||
      !llvm::all_of(address.subscripts, std::mem_fn(&Polynomial::isValid)))
    return;
  OpBuilder builder(op);
  operands->memref->set(address.buffer);
  operands->indices.assign(
      llvm::map_to_vector(address.subscripts, [&](const Polynomial &subscript) {
        return analysis.materialize(builder, op->getLoc(), subscript);
      }));
}

/// The size of a view is one of its operands.
static void foldSize(memref::DimOp size) {
  SmallVector<Value> folded;
  if (succeeded(OpBuilder(size).tryFold(size, folded)) && !folded.empty())
    size->replaceAllUsesWith(folded);
}

static std::optional<CombiningKind> extremumOf(arith::CmpIPredicate predicate,
                                               bool picksLhs) {
  using enum arith::CmpIPredicate;
  if (predicate == eq || predicate == ne)
    return std::nullopt;
  bool isMin = llvm::is_contained({slt, sle, ult, ule}, predicate) == picksLhs;
  if (llvm::is_contained({slt, sle, sgt, sge}, predicate))
    return isMin ? CombiningKind::MINSI : CombiningKind::MAXSI;
  return isMin ? CombiningKind::MINUI : CombiningKind::MAXUI;
}

static void recogniseExtremum(arith::SelectOp select) {
  auto compare = select.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!compare ||
      !std::ranges::is_permutation(
          std::array<Value, 2>{compare.getLhs(), compare.getRhs()},
          std::array<Value, 2>{select.getTrueValue(), select.getFalseValue()}))
    return;
  std::optional<CombiningKind> kind = extremumOf(
      compare.getPredicate(), select.getTrueValue() == compare.getLhs());
  if (!kind)
    return;
  OpBuilder builder(select);
  select.replaceAllUsesWith(createCombiner(builder, select.getLoc(), *kind,
                                           compare.getLhs(), compare.getRhs(),
                                           arith::FastMathFlags::none));
}

/// Whether `check` only repeats the bound of its loop, as it may in one that
/// was a `while` loop when the checks were inserted.
static bool repeatsLoopBound(CheckOp check) {
  auto compare = check.getCondition().getDefiningOp<arith::CmpIOp>();
  scf::ForOp loop = compare ? findLoopCountedBy(compare.getLhs()) : nullptr;
  return loop && isInNormalForm(loop) &&
         compare.getPredicate() == arith::CmpIPredicate::ult &&
         compare.getRhs() == loop.getUpperBound();
}

/// A loop that only computed inductions has nothing left to do.
static void eraseDeadOps(Operation *scope) {
  SmallVector<Operation *> ops = opsOf(scope);
  for (Operation *op : llvm::reverse(ops)) {
    auto loop = dyn_cast<scf::ForOp>(op);
    bool isEmpty = loop ? llvm::hasSingleElement(*loop.getBody())
                        : op->getNumRegions() == 0;
    if (isEmpty && isOpTriviallyDead(op)) {
      reportDeadRequest(op);
      op->erase();
    }
  }
}

void multiramp::normalizeBody(Operation *scope) {
  normalizeBranches(scope);
  hoistInvariants(scope);
  IndexAnalysis analysis;
  for (Operation *op : opsOf(scope)) {
    if (auto size = dyn_cast<memref::DimOp>(op))
      foldSize(size);
    else if (auto select = dyn_cast<arith::SelectOp>(op))
      recogniseExtremum(select);
    else if (auto check = dyn_cast<CheckOp>(op);
             check && repeatsLoopBound(check))
      check.erase();
    else
      foldView(op, analysis, scope);
  }
  eraseDeadOps(scope);
  hoistInvariants(scope);
}
