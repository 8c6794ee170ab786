#include "lib/Analysis/MemoryAccess.h"

#include "lib/Analysis/Buffers.h"
#include "lib/IR/CheckMessages.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;

static bool isIdentityLayout(Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  return type && type.getLayout().isIdentity();
}

namespace {
/// Moves an address from a view to the view's source.
struct Resolver {
  IndexAnalysis &analysis;
  Address &address;

  Polynomial read(OpFoldResult operand) {
    if (std::optional<int64_t> constant = getConstantIntValue(operand))
      return *constant;
    address.mayWrap |= analysis.mayWrap(cast<Value>(operand));
    return analysis.polynomial(cast<Value>(operand));
  }

  void through(memref::SubViewOp view) {
    llvm::SmallBitVector dropped = view.getDroppedDims();
    SmallVector<Polynomial, 2> outer;
    const Polynomial *inner = address.subscripts.begin();
    for (auto [dim, offset, stride] :
         llvm::enumerate(view.getMixedOffsets(), view.getMixedStrides())) {
      Polynomial start = read(offset);
      outer.push_back(start + (dropped[dim] ? 0 : read(stride) * *inner++));
    }
    address.subscripts = outer;
  }

  void through(memref::TransposeOp view) {
    SmallVector<Polynomial, 2> outer = address.subscripts;
    for (auto [dim, subscript] : llvm::enumerate(address.subscripts))
      outer[view.getPermutation().getDimPosition(dim)] = subscript;
    address.subscripts = outer;
  }

  void through(memref::ExpandShapeOp view) {
    SmallVector<OpFoldResult> sizes = view.getMixedOutputShape();
    SmallVector<Polynomial, 2> outer;
    for (const ReassociationIndices &group : view.getReassociationIndices()) {
      Polynomial &subscript = outer.emplace_back(0);
      for (int64_t dim : group)
        subscript = subscript * read(sizes[dim]) + address.subscripts[dim];
    }
    address.subscripts = outer;
  }

  /// The offset counts from the start of the allocation, where the source of a
  /// cast with an identity layout starts too.
  void through(memref::ReinterpretCastOp view) {
    Polynomial linear = read(view.getMixedOffsets().front());
    for (auto [subscript, stride] :
         llvm::zip_equal(address.subscripts, view.getMixedStrides()))
      linear = linear + subscript * read(stride);
    address.subscripts = {linear};
    address.isLinear = true;
  }

  /// False unless the buffer is a view whose subscripts can be translated.
  bool step() {
    Operation *view = address.buffer.getDefiningOp();
    if (!isa_and_present<memref::CastOp, memref::AssumeAlignmentOp,
                         memref::SubViewOp, memref::TransposeOp,
                         memref::ExpandShapeOp, memref::CollapseShapeOp,
                         memref::ReinterpretCastOp>(view))
      return false;
    Value source = view->getOperand(0);
    auto type = dyn_cast<MemRefType>(source.getType());
    if (!type || !type.isStrided())
      return false;
    if (!isa<memref::CastOp, memref::AssumeAlignmentOp>(view) &&
        !step(view, source))
      return false;
    address.buffer = source;
    return true;
  }

  bool step(Operation *view, Value source) {
    if (isa<memref::CollapseShapeOp>(view) ||
        (address.isLinear && isa<memref::ExpandShapeOp>(view))) {
      if (!isIdentityLayout(source))
        return false;
      address.subscripts = {address.linear(analysis)};
      return address.isLinear = true;
    }
    if (address.isLinear ||
        (isa<memref::ReinterpretCastOp>(view) && !isIdentityLayout(source)))
      return false;
    TypeSwitch<Operation *>(view)
        .Case<memref::SubViewOp, memref::TransposeOp, memref::ExpandShapeOp,
              memref::ReinterpretCastOp>([&](auto op) { through(op); });
    return true;
  }
};
} // namespace

Address Address::resolve(IndexAnalysis &analysis, Value memref,
                         ValueRange indices) {
  Address address{memref, {}};
  Resolver resolver{analysis, address};
  for (Value index : indices)
    address.subscripts.push_back(resolver.read(index));
  return address.throughViews(analysis);
}

bool Address::leaveView(IndexAnalysis &analysis) {
  return Resolver{analysis, *this}.step();
}

Address Address::throughViews(IndexAnalysis &analysis) const {
  Address address = *this;
  while (address.leaveView(analysis)) {
  }
  return address;
}

Polynomial Address::linear(IndexAnalysis &analysis) const {
  if (isLinear)
    return subscripts.front();
  Polynomial sum;
  for (auto [subscript, stride] :
       llvm::zip_equal(subscripts, analysis.strides(buffer)))
    sum = sum + subscript * stride;
  return sum;
}

SmallVector<Polynomial> multiramp::differencesBetween(
    IndexAnalysis &analysis, const Address &first, const Address &second,
    function_ref<Polynomial(const Polynomial &)> rename) {
  if (first.isLinear || second.isLinear ||
      !hasDistinctElements(cast<MemRefType>(first.buffer.getType()))) {
    Polynomial later = rename(second.linear(analysis));
    return {later - first.linear(analysis)};
  }
  SmallVector<Polynomial> differences;
  for (auto [lhs, rhs] : llvm::zip_equal(first.subscripts, second.subscripts))
    differences.push_back(rename(rhs) - lhs);
  return differences;
}

std::optional<AccessOperands> AccessOperands::of(Operation *op) {
  using Result = std::optional<AccessOperands>;
  return TypeSwitch<Operation *, Result>(op)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp>(
          [](auto access) -> Result {
            if (!access.getMemref().getType().isStrided())
              return std::nullopt;
            return AccessOperands{&access.getMemrefMutable(),
                                  access.getIndicesMutable()};
          })
      .Default([](Operation *) { return std::nullopt; });
}

SmallVector<MemoryAccess, 0> multiramp::collectAccesses(IndexAnalysis &analysis,
                                                        Operation *root) {
  SmallVector<MemoryAccess, 0> accesses;
  root->walk([&](Operation *op) {
    if (std::optional<AccessOperands> operands = AccessOperands::of(op))
      accesses.push_back(
          {op,
           Address::resolve(analysis, operands->memref->get(),
                            operands->indices.getAsOperandRange()),
           !isa<memref::LoadOp>(op)});
  });
  return accesses;
}

Type MemoryAccess::getElementType() const {
  return getElementTypeOrSelf(address.buffer);
}

int64_t multiramp::countWrites(Operation *root, Value memref) {
  int64_t writes = 0;
  root->walk([&](Operation *op) {
    std::optional<AccessOperands> access = AccessOperands::of(op);
    if (access && !isa<memref::LoadOp>(op))
      writes += mayOverlap(access->memref->get(), memref);
  });
  return writes;
}

DenseSet<Value> multiramp::arithmeticBehind(ArrayRef<Value> roots,
                                            Operation *scope) {
  DenseSet<Value> found;
  SmallVector<Value> pending(roots);
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    Operation *op = value.getDefiningOp();
    if (found.insert(value).second && op && scope->isAncestor(op) &&
        isa_and_present<arith::ArithDialect>(op->getDialect()))
      llvm::append_range(pending, op->getOperands());
  }
  return found;
}

DenseSet<Value> multiramp::findAddressing(Operation *scope) {
  SmallVector<Value> subscripts;
  walkNest(scope, [&](Operation *op) {
    if (std::optional<AccessOperands> access = AccessOperands::of(op))
      llvm::append_range(subscripts, access->indices.getAsOperandRange());
  });
  return arithmeticBehind(subscripts, scope);
}

bool multiramp::isGuarded(Operation *op) {
  return op->hasAttr(guardedAttrName);
}

bool multiramp::hasOtherEffects(Operation *op) {
  // A refusal stays on the calling thread, ahead of every write.
  if (isa<CheckOp>(op))
    return isRefusal(op);
  if (AccessOperands::of(op) || isa<memref::AllocOp, memref::AllocaOp>(op))
    return false;
  if (isa<memref::DeallocOp>(op)) {
    Operation *allocation = op->getOperand(0).getDefiningOp<memref::AllocOp>();
    return !allocation || allocation->getBlock() != op->getBlock();
  }
  return !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
         !isMemoryEffectFree(op);
}

bool multiramp::containsOtherEffects(Operation *root) {
  return contains(
      root, [&](Operation *op) { return op != root && hasOtherEffects(op); });
}

bool multiramp::isDefinedInside(Value value, Operation *op) {
  return op->isAncestor(value.getParentBlock()->getParentOp());
}
