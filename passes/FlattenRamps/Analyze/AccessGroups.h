// Neighbouring strided accesses, such as `p[3x]`, `p[3x + 1]` and `p[3x + 2]`,
// which together are dense, and neighbouring gathers, such as `p[k[x]]` and
// `p[k[x] + 1]`.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_ACCESSGROUPS_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_ACCESSGROUPS_H

#include "passes/FlattenRamps/Analyze/Addresses.h"

#include <deque>
#include <map>

namespace multiramp::flatten {

/// An element of a row, and a lane that reads it.
struct LoadedElement {
  int64_t offset;
  LaneId lane;
};

/// Elements of one row that loads read, with only small gaps between them. Any
/// part of it may be loaded.
struct LoadSegment {
  int row;
  /// In order of offset.
  llvm::SmallVector<LoadedElement> elements;
  bool hasRepeats = false;
  /// Whether all of its lanes have the same mask. Computed on first use.
  std::optional<bool> hasUniformMask = std::nullopt;

  int64_t first() const { return elements.front().offset; }
  int64_t length() const { return elements.back().offset - first() + 1; }
};

/// Loads, or stores, of one shape and mask whose addresses differ by small
/// constants. Nothing between them conflicts with them, so they can be done as
/// one. Most groups have a single member.
struct AccessGroup {
  llvm::SmallVector<AccessOpInterface, 1> members;

  /// Of loads only: in order of address.
  std::vector<LoadSegment> segments;
  /// Of loads only: what has been read, by row, offset, count and mask.
  llvm::DenseMap<std::tuple<int, int64_t, int64_t, mlir::Value, mlir::Value>,
                 mlir::Value>
      reads;

  LoadSegment &segmentAt(RowAddress address);
};

/// The largest stride at which elements are moved by vectors and shuffles.
int64_t maxShuffledStride(const Machine &machine, mlir::Type type);

class AccessGroups {
public:
  AccessGroups(const Addresses &addresses, const Machine &machine)
      : addresses(addresses), machine(machine) {}

  void analyze(mlir::Block &block);

  /// The group of an `mr.load` or an `mr.store`.
  AccessGroup &of(mlir::Operation *access) { return *groupOf.at(access); }

private:
  bool isStrided(AccessOpInterface access) const;
  bool isWidenable(AccessOpInterface access) const;
  bool canJoin(const AccessGroup &group, AccessOpInterface access) const;
  void findSegments(AccessGroup &group) const;

  const Addresses &addresses;
  const Machine &machine;
  std::deque<AccessGroup> groups;
  llvm::DenseMap<mlir::Operation *, AccessGroup *> groupOf;
};

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_ACCESSGROUPS_H
