// How the points of a launch are dealt out, as plain functions of the shape and
// of a device's limits.
//
// The unit here is a register tile: the lanes that one work-item, or one turn
// of a CPU loop, takes. `tiles[k]` counts them along dimension k.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_MAPPING_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_MAPPING_H

#include "lib/Transforms/Index.h"

#include <array>

namespace multiramp::plan {

using Grid = std::array<Index, 3>;

/// Numbers the tiles so that neighbouring work-items take neighbours along the
/// dense dimension, and go on with the next row where a row ends. So warps stay
/// full at any shape, and no shape is too tall or too wide.
class ItemMapping {
public:
  /// `tiles` has the dense dimension first. With a `stripWidth`, items walk
  /// down strips of that many columns, so that a group covers a block of rows.
  ItemMapping(llvm::ArrayRef<Index> tiles, std::optional<int64_t> stripWidth);

  Index getItems() const { return items; }

  /// Whether the last strip may reach past the last column. Such items idle.
  bool overhangs() const { return hasStrips; }

  /// The tile of an item below `getItems()`.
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
Index reductionGroups(const Index &items, const Index &cost, int64_t groupSize,
                      const Index &limit);

/// Cuts the tiles into boxes for CPU threads, outermost dimension first. The
/// cuts depend on the shape alone.
class BoxMapping {
public:
  static constexpr int64_t maxBoxes = 256;

  /// `work` is the cycles that all tiles take.
  BoxMapping(llvm::ArrayRef<Index> tiles, const Index &work);

  /// At most `maxBoxes`. None is empty.
  Index getBoxes() const { return boxes; }

  struct Range {
    Index begin, end;
  };
  /// The tiles of a box, along each dimension.
  llvm::SmallVector<Range> locate(const Index &box) const;

private:
  llvm::SmallVector<Index> tiles, sides, cuts;
  Index boxes;
};

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_MAPPING_H
