// A buffer that is certainly used after its `memref.dealloc` is an error. Where
// that is not certain, the dealloc moves to the end of the buffer's block,
// which makes any such use harmless.

#include "lib/Analysis/Buffers.h"
#include "lib/IR/Walks.h"
#include "passes/InsertChecks/Insert/Checker.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;

/// Whether control flow passed `buffer` on, so that it may be any other.
static bool isHidden(Value buffer) {
  if (Operation *op = buffer.getDefiningOp())
    return !isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(op);
  return !isa<FunctionOpInterface>(buffer.getParentBlock()->getParentOp());
}

static bool isConstantGlobal(Value buffer, SymbolTableCollection &symbols) {
  auto address = buffer.getDefiningOp<memref::GetGlobalOp>();
  auto global = address ? symbols.lookupNearestSymbolFrom<memref::GlobalOp>(
                              address, address.getNameAttr())
                        : nullptr;
  return global && global.getConstant();
}

/// Whether `first` has run whenever `second` does.
static bool precedes(Operation *first, Operation *second) {
  Operation *around = first->getBlock()->findAncestorOpInBlock(*second);
  return around && around != first && first->isBeforeInBlock(around);
}

void checks::checkLifetimes(Operation *function, Obligations &obligations) {
  llvm::MapVector<Value, SmallVector<Operation *, 1>> frees;
  SmallVector<std::pair<Operation *, std::string>> mistakes;
  SymbolTableCollection symbols;
  bool hasHidden = false;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (Value memref : op->getOperands()) {
      if (!isa<MemRefType>(memref.getType()))
        continue;
      Value buffer = underlyingBuffer(memref);
      bool isFree = isa<memref::DeallocOp>(op);
      auto complain = [&](StringRef before, StringRef after) {
        mistakes.emplace_back(op,
                              (before + describeArray(buffer) + after).str());
      };
      auto *freed = frees.find(buffer);
      if (isHidden(buffer))
        hasHidden = true;
      else if (isFree && !buffer.getDefiningOp<memref::AllocOp>())
        complain("frees ", ", which memref.alloc did not make");
      else if (freed != frees.end() && op->getNumRegions() == 0 &&
               !isMemoryEffectFree(op) &&
               llvm::any_of(freed->second, [&](Operation *free) {
                 return precedes(free, op);
               }))
        complain("uses ", ", whose life has ended");
      else if (isConstantGlobal(buffer, symbols) &&
               hasEffect<MemoryEffects::Write>(op, memref))
        complain("writes to ", ", which is constant");
      if (isFree && buffer.getDefiningOp<memref::AllocOp>())
        frees[buffer].push_back(op);
    }
  });

  for (auto &[op, complaint] : mistakes) {
    Checker b(op, obligations);
    b.require(b.constant(b.getI1Type(), 0), complaint)->guarded.clear();
    if (isa<memref::DeallocOp>(op) &&
        !frees.contains(underlyingBuffer(op->getOperand(0))))
      op->erase();
  }
  for (auto &[buffer, ops] : frees) {
    Operation *end = buffer.getParentBlock()->getTerminator();
    bool isPlain = ops.size() == 1 && !hasHidden &&
                   ops.front()->getBlock() == end->getBlock();
    if (isPlain ||
        llvm::any_of(end->getOperands(), [&, buffer = buffer](Value passed) {
          if (!isa<MemRefType>(passed.getType()))
            return false;
          passed = underlyingBuffer(passed);
          return passed == buffer || isHidden(passed);
        }))
      continue;
    ops.front()->moveBefore(end);
    ops.front()->setOperand(0, buffer);
    for (Operation *op : llvm::drop_begin(ops))
      op->erase();
  }
}
