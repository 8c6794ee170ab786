#include "passes/PlanLaunches/Common/MergeCopies.h"

#include "lib/IR/Copies.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace multiramp;

namespace {

/// An outlined function, and the one op that launches it.
///
/// Messages name their place in the source, so they differ between equal nests.
/// While this lives, each check has the position in `messages` in their place.
struct OutlinedNest {
  OutlinedNest(FunctionOpInterface function, Operation *launch)
      : function(function), launch(launch) {
    function->walk([&](Operation *op) { ops.push_back(op); });
    DenseMap<Attribute, size_t> positions;
    for (auto check : getChecks()) {
      auto [entry, isNew] =
          positions.try_emplace(check.getMessageAttr(), messages.size());
      if (isNew)
        messages.push_back(check.getMessageAttr());
      check.setMessage(std::to_string(entry->second));
    }
  }

  SmallVector<CheckOp> getChecks() const {
    SmallVector<CheckOp> checks;
    for (Operation *op : ops)
      if (auto check = dyn_cast<CheckOp>(op))
        checks.push_back(check);
    return checks;
  }

  void restoreMessages() const {
    for (CheckOp check : getChecks())
      check.setMessageAttr(messages[std::stoul(check.getMessage().str())]);
  }

  /// Of the function, without its name.
  DictionaryAttr getAttributes() const {
    NamedAttrList attributes(function->getAttrDictionary());
    attributes.erase(SymbolTable::getSymbolAttrName());
    return attributes.getDictionary(function->getContext());
  }

  size_t hash() const {
    DenseMap<Value, size_t> numbers;
    auto number = [&](Value value) {
      return llvm::hash_value(
          numbers.try_emplace(value, numbers.size()).first->second);
    };
    llvm::hash_code code =
        llvm::hash_combine(function->getParentOp(), getAttributes());
    for (Operation *op : ArrayRef(ops).drop_back())
      code = llvm::hash_combine(
          code, OperationEquivalence::computeHash(
                    op, number, number, OperationEquivalence::IgnoreLocations));
    return code;
  }

  bool equals(OutlinedNest &other) {
    return function->getParentOp() == other.function->getParentOp() &&
           getAttributes() == other.getAttributes() &&
           OperationEquivalence::isRegionEquivalentTo(
               &function.getFunctionBody(), &other.function.getFunctionBody(),
               OperationEquivalence::IgnoreLocations);
  }

  FunctionOpInterface function;
  Operation *launch;
  /// In post-order, and so with the function last.
  SmallVector<Operation *, 0> ops;
  SmallVector<StringAttr, 0> messages;
};

using EqualNests = SmallVector<OutlinedNest, 0>;

} // namespace

static SymbolRefAttr getCallee(Operation *launch) {
  if (auto tasks = dyn_cast<LaunchOp>(launch))
    return tasks.getBodyAttr();
  return cast<gpu::LaunchFuncOp>(launch).getKernel();
}

static void setCallee(Operation *launch, SymbolRefAttr callee) {
  if (auto tasks = dyn_cast<LaunchOp>(launch))
    tasks.setBodyAttr(cast<FlatSymbolRefAttr>(callee));
  else
    cast<gpu::LaunchFuncOp>(launch).setKernelAttr(callee);
}

static void passCopyNumber(Operation *launch, size_t copy) {
  MutableOperandRange operands =
      isa<LaunchOp>(launch)
          ? cast<LaunchOp>(launch).getCapturesMutable()
          : cast<gpu::LaunchFuncOp>(launch).getKernelOperandsMutable();
  OpBuilder b(launch);
  SmallVector<Value> values = {arith::ConstantIndexOp::create(
      b, launch->getLoc(), static_cast<int64_t>(copy))};
  llvm::append_range(values, OperandRange(operands));
  operands.assign(values);
}

static void mergeMessages(EqualNests &copies) {
  FunctionOpInterface kept = copies.front().function;
  Builder b(kept.getContext());
  SmallVector<Attribute> rows;
  for (size_t k : llvm::seq(copies.front().messages.size())) {
    auto row =
        llvm::map_to_vector(copies, [&](OutlinedNest &copy) -> Attribute {
          return copy.messages[k];
        });
    if (!llvm::all_equal(row))
      rows.push_back(b.getArrayAttr(row));
  }
  if (rows.empty())
    return;
  kept->setAttr(copyMessagesAttrName, b.getArrayAttr(rows));
  (void)kept.insertArgument(0, b.getIndexType(), {}, kept.getLoc());
  for (auto [number, copy] : llvm::enumerate(copies))
    passCopyNumber(copy.launch, number);
}

static void merge(EqualNests &copies) {
  OutlinedNest &kept = copies.front();
  kept.restoreMessages();
  if (copies.size() == 1)
    return;
  for (size_t k : llvm::seq(kept.ops.size()))
    kept.ops[k]->setLoc(locateCopies(
        llvm::map_to_vector(copies, [&](OutlinedNest &copy) -> Attribute {
          return LocationAttr(copy.ops[k]->getLoc());
        })));
  mergeMessages(copies);
  for (OutlinedNest &copy : llvm::drop_begin(copies)) {
    setCallee(copy.launch, getCallee(kept.launch));
    copy.function.erase();
  }
}

void plan::mergeCopies(ModuleOp module, const DenseSet<Operation *> &written) {
  SymbolTableCollection symbols;
  SmallVector<EqualNests, 0> sets;
  std::map<size_t, SmallVector<size_t, 1>> setsByHash;
  module.walk([&](Operation *launch) {
    if (!isa<LaunchOp, gpu::LaunchFuncOp>(launch))
      return;
    auto function = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(
        launch, getCallee(launch));
    if (written.contains(function))
      return;
    OutlinedNest nest(function, launch);
    SmallVector<size_t, 1> &candidates = setsByHash[nest.hash()];
    const size_t *equal = llvm::find_if(
        candidates, [&](size_t set) { return sets[set].front().equals(nest); });
    if (equal == candidates.end()) {
      candidates.push_back(sets.size());
      sets.emplace_back();
      equal = &candidates.back();
    }
    sets[*equal].push_back(std::move(nest));
  });
  for (EqualNests &copies : sets)
    merge(copies);
}
