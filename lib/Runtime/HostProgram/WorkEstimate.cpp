#include "lib/Runtime/HostProgram/WorkEstimate.h"

#include "lib/Support/Archive.h"
#include "lib/Support/Errors.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace multiramp {

template <>
struct Fields<host::WorkNode> {
  static void visit(auto &archive, auto &n) {
    archive(n.kind, n.first, n.second, n.constant.least, n.constant.most);
  }
};

namespace host {
namespace {

using enum WorkNode::Kind;

/// A device runs at least this many work-items at once, so a step takes no less
/// time in a launch that has fewer.
constexpr double kConcurrentItems = 1024;
/// More than any batch holds, and still an `int64_t`.
constexpr double kMaxWork = 0x1p62;

bool isWellFormed(const WorkNode &node, size_t position,
                  const GridKernel &kernel) {
  switch (node.kind) {
  case Constant:
    return node.constant.least <= node.constant.most;
  case Argument:
    return 1 <= node.second && node.second <= 8 &&
           uint64_t{node.first} + node.second <= kernel.argumentBytes;
  case GroupCount:
  case GroupSize:
    return node.first < 3;
  default:
    return node.kind <= ShiftLeft && node.first < position &&
           node.second < position;
  }
}

int64_t readSigned(const std::byte *field, size_t bytes) {
  int64_t value = 0;
  if (bytes == sizeof value) {
    std::memcpy(&value, field, sizeof value);
    return value;
  }
  std::memcpy(&value, field, bytes);
  size_t unused = 64 - 8 * bytes;
  return value << unused >> unused;
}

WorkInterval multiply(WorkInterval a, WorkInterval b) {
  // Zero times infinity would be NaN.
  auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  if (a.least >= 0 && b.least >= 0)
    return {times(a.least, b.least), times(a.most, b.most)};
  auto [least, most] =
      std::minmax({times(a.least, b.least), times(a.least, b.most),
                   times(a.most, b.least), times(a.most, b.most)});
  return {least, most};
}

WorkInterval divide(WorkInterval a, WorkInterval b) {
  if (b.least <= 0)
    return {};
  WorkInterval quotient = multiply(a, {1 / b.most, 1 / b.least});
  return {std::floor(quotient.least), std::ceil(quotient.most)};
}

WorkInterval countTrips(WorkInterval distance, WorkInterval step) {
  if (!std::isfinite(distance.most))
    return WorkInterval::exactly(WorkEstimate::kUnknownTripCount);
  double trips =
      std::ceil(std::max(distance.most, 0.0) / std::max(step.least, 1.0));
  return {trips, trips};
}

} // namespace

WorkInterval combine(WorkNode::Kind kind, WorkInterval a, WorkInterval b) {
  switch (kind) {
  case Add:
    return {a.least + b.least, a.most + b.most};
  case Subtract:
    return {a.least - b.most, a.most - b.least};
  case Multiply:
    return multiply(a, b);
  case Divide:
    return divide(a, b);
  case Min:
    return {std::min(a.least, b.least), std::min(a.most, b.most)};
  case Max:
    return {std::max(a.least, b.least), std::max(a.most, b.most)};
  case Hull:
    return {std::min(a.least, b.least), std::max(a.most, b.most)};
  case ShiftLeft:
    return multiply(a, {std::exp2(b.least), std::exp2(b.most)});
  default:
    return countTrips(a, b);
  }
}

std::string WorkEstimate::encode() const {
  if (nodes.empty())
    return {};
  ArchiveWriter writer;
  writer(nodes);
  return writer.take();
}

Result<WorkEstimate> WorkEstimate::decode(const GridKernel &kernel) {
  WorkEstimate estimate;
  if (kernel.workEstimate.empty())
    return estimate;
  ArchiveReader reader(kernel.workEstimate);
  reader(estimate.nodes);
  bool isValid = reader.isComplete();
  for (size_t n = 0; isValid && n < estimate.nodes.size(); ++n)
    isValid = isWellFormed(estimate.nodes[n], n, kernel);
  if (!isValid)
    return makeError("the work estimate of kernel '{}' is malformed",
                     kernel.name);
  return estimate;
}

int64_t WorkEstimate::evaluate(Size3 groupCount, Size3 groupSize,
                               std::span<const std::byte> arguments,
                               std::vector<WorkInterval> &scratch) const {
  int64_t items = 1;
  for (size_t axis = 0; axis < 3; ++axis)
    items *= groupCount[axis] * groupSize[axis];
  if (nodes.empty())
    return items;

  if (scratch.size() < nodes.size())
    scratch.resize(nodes.size());
  auto evaluateNode = [&](const WorkNode &node) -> WorkInterval {
    switch (node.kind) {
    case Constant:
      return node.constant;
    case Argument:
      return WorkInterval::exactly(
          readSigned(&arguments[node.first], node.second));
    case GroupCount:
      return WorkInterval::exactly(groupCount[node.first]);
    case GroupSize:
      return WorkInterval::exactly(groupSize[node.first]);
    default:
      return combine(node.kind, scratch[node.first], scratch[node.second]);
    }
  };
  for (size_t n = 0; n < nodes.size(); ++n)
    scratch[n] = evaluateNode(nodes[n]);

  double laterSteps = std::max(scratch[nodes.size() - 1].most - 1, 0.0);
  auto count = static_cast<double>(items);
  double work = count + laterSteps * std::max(count, kConcurrentItems);
  // The comparison is also false for a NaN, which infinities can give.
  return static_cast<int64_t>(work < kMaxWork ? work : kMaxWork);
}

} // namespace host
} // namespace multiramp
