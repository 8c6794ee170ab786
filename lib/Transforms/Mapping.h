// How the points of a launch are dealt out, as plain functions of the shape and
// of a device's limits.
//
// The unit here is a grain: the points that one work-item takes, or that no
// task splits. `grains[k]` counts them along dimension k.

#ifndef MULTIRAMP_LIB_TRANSFORMS_MAPPING_H
#define MULTIRAMP_LIB_TRANSFORMS_MAPPING_H

#include "lib/Machine/Machine.h"
#include "lib/Transforms/Index.h"

#include <array>

namespace multiramp {

using Grid = std::array<Index, 3>;

/// Numbers the grains so that neighbouring work-items take neighbours along the
/// dense dimension, and go on with the next row where a row ends. So warps stay
/// full at any shape, and no shape is too tall or too wide.
class ItemMapping {
public:
  /// `grains` has the dense dimension first. With a `stripWidth`, items walk
  /// down strips of that many columns, so that a group covers a block of rows.
  ItemMapping(llvm::ArrayRef<Index> grains, std::optional<int64_t> stripWidth);

  Index getItems() const { return items; }

  /// Whether the last strip may reach past the last column. Such items idle.
  bool overhangs() const { return hasStrips; }

  /// The grain of an item below `getItems()`.
  llvm::SmallVector<Index> locate(const Index &item) const;

private:
  llvm::SmallVector<Index> radices;
  Index items;
  bool hasStrips = false;
};

/// A grid within `limits` for `groups` groups, numbered with x fastest. Those
/// that overflow x fold into y and then z. If even that is too few, each group
/// strides over several numbers.
Grid foldGrid(const Index &groups, const Grid &limits);

/// The groups of the first dispatch of a reduction, for `items` items of `cost`
/// operations each. There is at least one, and no other is empty.
Index reductionGroups(const Index &items, const Index &cost, const Index &limit,
                      const Machine &machine);

/// Cuts the grains into tasks for CPU threads, outermost dimension first. The
/// cuts depend on the shape alone.
class TaskMapping {
public:
  static constexpr int64_t maxTasks = 256;

  /// `work` is the cycles that all grains take.
  TaskMapping(llvm::ArrayRef<Index> grains, const Index &work,
              const Machine &machine);

  /// At most `maxTasks`. None is empty.
  Index getTasks() const { return tasks; }

  struct GrainRange {
    Index begin, end;
  };
  /// The grains of a task, along each dimension.
  llvm::SmallVector<GrainRange> locate(const Index &task) const;

private:
  llvm::SmallVector<Index> grains, sides, cuts;
  Index tasks;
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_TRANSFORMS_MAPPING_H
