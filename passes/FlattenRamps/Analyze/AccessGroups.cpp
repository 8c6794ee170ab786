#include "passes/FlattenRamps/Analyze/AccessGroups.h"

#include "passes/FlattenRamps/Analyze/TouchedMemory.h"

using namespace mlir;

namespace multiramp::flatten {

LoadSegment &AccessGroup::segmentAt(RowAddress address) {
  return *std::prev(
      llvm::partition_point(segments, [&](const LoadSegment &each) {
        return RowAddress{each.row, each.first()} <= address;
      }));
}

int64_t maxShuffledStride(const Machine &machine, Type type) {
  int lanes = registerLanes(machine, type);
  return machine.hasPackedLanes ? std::clamp(lanes / 2, 4, 8)
                                : std::min(lanes, 4);
}

/// Whether `access` leaves small gaps that its neighbours could fill.
bool AccessGroups::isStrided(AccessOpInterface access) const {
  ArrayRef<RowAddress> lanes = addresses.of(access).lanes;
  int64_t nearest = INT64_MAX;
  for (RowAddress address : lanes)
    if (address.row == lanes[0].row && address != lanes[0])
      nearest = std::min(nearest, std::abs(address.offset - lanes[0].offset));
  return nearest > 1 && nearest <= 8;
}

/// Whether `access` is a gather that could load the neighbours of each element
/// along with it. Under a mask, each lane would need a masked load of its own.
bool AccessGroups::isWidenable(AccessOpInterface access) const {
  const AddressMap &map = addresses.of(access);
  return isa<LoadOp>(access) && !access.getMask() && !machine.isGPU &&
         map.dependsOnData && !map.hasOneRow;
}

bool AccessGroups::canJoin(const AccessGroup &group,
                           AccessOpInterface access) const {
  AccessOpInterface leader = group.members.front();
  if (leader->getName() != access->getName() ||
      leader.getMask() != access.getMask() ||
      leader.getVectorType() != access.getVectorType())
    return false;
  const AddressMap &ours = addresses.of(leader), &theirs = addresses.of(access);
  int64_t distance = theirs.lanes[0].offset - ours.lanes[0].offset;
  // Stores are reordered, so rows must not overlap, even those of two members.
  if (ours.family != theirs.family ||
      (isa<StoreOp>(access) && !ours.hasOneRow && ours.family == 0))
    return false;
  int64_t reach = isWidenable(leader) && !isStrided(leader) ? 4 : 8;
  return std::abs(distance) < reach &&
         llvm::equal(
             ours.lanes, theirs.lanes,
             [&](RowAddress a, RowAddress b) {
               return a.row == b.row && a.offset + distance == b.offset;
             });
}

void AccessGroups::findSegments(AccessGroup &group) const {
  std::vector<std::pair<RowAddress, LaneId>> elements;
  for (AccessOpInterface member : group.members)
    for (auto [lane, address] : llvm::enumerate(addresses.of(member).lanes))
      elements.emplace_back(address, lane);
  llvm::sort(elements);
  int64_t maxStride =
      maxShuffledStride(machine, group.members.front().getVectorType());
  int64_t denseRun = 0;
  for (auto [address, lane] : elements) {
    LoadSegment *last =
        group.segments.empty() ? nullptr : &group.segments.back();
    int64_t step = last && last->row == address.row
                       ? address.offset - last->elements.back().offset
                       : INT64_MAX;
    // A gap after a long dense run ends a row of the register tile, so a new
    // segment starts.
    if (step > maxStride || (step > 1 && denseRun >= 4))
      last = &group.segments.emplace_back(LoadSegment{address.row, {}});
    last->hasRepeats |= step == 0;
    last->elements.push_back({address.offset, lane});
    denseRun = step > 1 ? 1 : denseRun + step;
  }
}

static bool conflicts(const AccessGroup &group, Operation *op) {
  AccessOpInterface leader = group.members.front();
  return llvm::any_of(memoryTouchedBy(op, /*orRead=*/isa<StoreOp>(leader)),
                      [&](const TouchedMemory &touched) {
                        return touched.mayOverlap({leader.getMemref()});
                      });
}

void AccessGroups::analyze(Block &block) {
  // The members of a group are close together in the block, so a few open
  // groups suffice, and the search stays linear.
  constexpr size_t maxOpen = 8;
  size_t firstNew = groups.size();
  SmallVector<AccessGroup *> open;
  for (Operation &op : block) {
    AccessGroup *joined = nullptr;
    if (isa<LoadOp, StoreOp>(op)) {
      auto access = cast<AccessOpInterface>(op);
      auto *found = llvm::find_if(
          open, [&](AccessGroup *group) { return canJoin(*group, access); });
      joined = found != open.end() ? *found : &groups.emplace_back();
      joined->members.push_back(access);
      groupOf[&op] = joined;
      if (joined->members.size() == 1 &&
          (isStrided(access) || isWidenable(access)))
        open.push_back(joined);
      if (open.size() > maxOpen)
        open.erase(open.begin());
    }
    llvm::erase_if(open, [&](AccessGroup *group) {
      return group != joined && conflicts(*group, &op);
    });
  }
  for (AccessGroup &group : llvm::drop_begin(groups, firstNew))
    if (isa<LoadOp>(group.members.front()))
      findSegments(group);
}

} // namespace multiramp::flatten
