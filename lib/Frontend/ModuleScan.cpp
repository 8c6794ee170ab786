#include "lib/Frontend/ModuleScan.h"

#include "lib/Frontend/NestingScan.h"

#include "mlir/IR/IntegerSet.h"

using namespace mlir;
using namespace multiramp;

namespace {

/// An attribute that holds a type is a level here, and has no brackets in text.
constexpr size_t maxLevels = 2 * maxBracketDepth + 2;

/// Each recursion ends at its limit, or at the first fault.
class DepthScan {
public:
  void visit(Operation *op, size_t depth) {
    if (depth > maxBracketDepth + 1)
      fault = describeTooDeep();
    if (fault)
      return;
    measure<Attribute>(op->getAttrDictionary());
    measure<Attribute>(op->getLoc());
    for (Type type : op->getResultTypes())
      measure(type);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        visit(block, depth + 1);
  }

  std::optional<std::string> fault;

private:
  void visit(Block &block, size_t depth) {
    for (BlockArgument argument : block.getArguments()) {
      measure(argument.getType());
      measure<Attribute>(argument.getLoc());
    }
    for (Operation &op : block)
      visit(&op, depth);
  }

  /// The levels of `part`, which lies `above` levels deep.
  template <typename AttributeOrType>
  size_t measure(AttributeOrType part, size_t above = 0) {
    size_t levels = known.lookup(part.getAsOpaquePointer());
    if (above + levels > maxLevels)
      fault = describeTooDeep();
    if (levels > 0 || fault)
      return levels;
    auto descend = [&](auto inner) {
      levels = std::max(levels, measure(inner, above + 1));
    };
    part.walkImmediateSubElements(descend, descend);
    if constexpr (std::is_same_v<AttributeOrType, Attribute>)
      for (AffineExpr expression : findExpressions(part))
        countOperators(expression, 0);
    return known[part.getAsOpaquePointer()] = levels + 1;
  }

  static ArrayRef<AffineExpr> findExpressions(Attribute attribute) {
    if (auto map = dyn_cast<AffineMapAttr>(attribute))
      return map.getValue().getResults();
    if (auto set = dyn_cast<IntegerSetAttr>(attribute))
      return set.getValue().getConstraints();
    return {};
  }

  /// `count` plus the operators of `expression`. A subtraction is two of them.
  size_t countOperators(AffineExpr expression, size_t count) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(expression);
    if (count > 2 * maxAffineOperators)
      fault = describeTooManyOperators();
    if (!binary || fault)
      return count;
    return countOperators(binary.getRHS(),
                          countOperators(binary.getLHS(), count + 1));
  }

  DenseMap<const void *, size_t> known;
};

} // namespace

std::optional<std::string> multiramp::scanModule(ModuleOp module) {
  DepthScan scan;
  scan.visit(module, 0);
  return scan.fault;
}
