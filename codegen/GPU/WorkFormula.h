// Builds the nodes of a work estimate. The runtime evaluates them for every
// launch, so constants are folded, equal nodes shared and unused ones dropped.

#ifndef MULTIRAMP_CODEGEN_GPU_WORKFORMULA_H
#define MULTIRAMP_CODEGEN_GPU_WORKFORMULA_H

#include "lib/Runtime/HostProgram/WorkEstimate.h"

#include <map>
#include <optional>

namespace multiramp {

class WorkFormula {
public:
  using Kind = host::WorkNode::Kind;
  struct NodeId {
    uint32_t position = 0;
  };

  NodeId leaf(Kind kind, uint32_t first, uint32_t second = 0);
  NodeId constant(host::WorkInterval interval);
  NodeId constant(int64_t value) {
    return constant(host::WorkInterval::exactly(value));
  }
  NodeId unknown() { return constant(host::WorkInterval()); }
  NodeId apply(Kind kind, NodeId a, NodeId b);

  /// The estimate whose value is `steps`.
  host::WorkEstimate finish(NodeId steps) const;

private:
  NodeId add(const host::WorkNode &node);
  std::optional<host::WorkInterval> asConstant(NodeId id) const;
  std::optional<NodeId> simplify(Kind kind, NodeId a, NodeId b);

  std::vector<host::WorkNode> nodes;
  std::map<host::WorkNode, uint32_t> positions;
};

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_WORKFORMULA_H
