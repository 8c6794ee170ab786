#include "codegen/GPU/WorkFormula.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace multiramp;
using host::WorkInterval;
using host::WorkNode;
using enum WorkNode::Kind;

WorkFormula::NodeId WorkFormula::add(const WorkNode &node) {
  auto [entry, isNew] = positions.try_emplace(node, nodes.size());
  if (isNew)
    nodes.push_back(node);
  return {entry->second};
}

WorkFormula::NodeId WorkFormula::leaf(Kind kind, uint32_t first,
                                      uint32_t second) {
  return add({kind, first, second});
}

WorkFormula::NodeId WorkFormula::constant(WorkInterval interval) {
  // Folding infinities can give NaN.
  bool isOrdered = interval.least <= interval.most;
  return add({.constant = isOrdered ? interval : WorkInterval()});
}

std::optional<WorkInterval> WorkFormula::asConstant(NodeId id) const {
  const WorkNode &node = nodes[id.position];
  return node.kind == Constant ? std::optional(node.constant) : std::nullopt;
}

std::optional<WorkFormula::NodeId> WorkFormula::simplify(Kind kind, NodeId a,
                                                         NodeId b) {
  std::optional<WorkInterval> x = asConstant(a), y = asConstant(b);
  if (x && y)
    return constant(host::combine(kind, *x, *y));
  const WorkInterval zero{0, 0}, one{1, 1};
  if ((kind == Add && x == zero) || (kind == Multiply && x == one))
    return b;
  if (((kind == Add || kind == Subtract) && y == zero) ||
      ((kind == Multiply || kind == Divide) && y == one))
    return a;
  if ((kind == Min || kind == Max || kind == Hull) && a.position == b.position)
    return a;
  if (kind != Min && kind != Max && kind != TripCount &&
      (x == WorkInterval() || y == WorkInterval()))
    return unknown();
  return std::nullopt;
}

WorkFormula::NodeId WorkFormula::apply(Kind kind, NodeId a, NodeId b) {
  if (std::optional<NodeId> simpler = simplify(kind, a, b))
    return *simpler;
  return add({kind, a.position, b.position});
}

host::WorkEstimate WorkFormula::finish(NodeId steps) const {
  if (asConstant(steps) == WorkInterval{1, 1})
    return {};
  uint32_t count = steps.position + 1;
  std::vector<bool> isUsed(count);
  isUsed.back() = true;
  for (uint32_t n : llvm::reverse(llvm::seq(count)))
    if (isUsed[n] && nodes[n].hasOperands())
      isUsed[nodes[n].first] = isUsed[nodes[n].second] = true;

  host::WorkEstimate estimate;
  std::vector<uint32_t> newPositions(count);
  for (uint32_t n : llvm::seq(count)) {
    if (!isUsed[n])
      continue;
    newPositions[n] = estimate.nodes.size();
    WorkNode &node = estimate.nodes.emplace_back(nodes[n]);
    if (node.hasOperands())
      node = {node.kind, newPositions[node.first], newPositions[node.second]};
  }
  return estimate;
}
