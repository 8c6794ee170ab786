// The address of every lane of every access.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_ADDRESSES_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_ADDRESSES_H

#include "passes/FlattenRamps/Analyze/Rows.h"
#include "passes/FlattenRamps/Analyze/ShapeOps.h"
#include "passes/FlattenRamps/Prepare/Versioning.h"

namespace multiramp::flatten {

struct AddressMap {
  llvm::SmallVector<RowAddress, 0> lanes;
  bool hasOneRow = false;
  /// Whether some subscript is no ramp.
  bool dependsOnData = false;
  /// Whether active lanes in different rows have different addresses.
  bool rowsAreDisjoint = false;
  /// If not 0, different rows are also disjoint between any two accesses that
  /// have this number. See `familyOf`.
  int family = 0;
  /// For an accumulation that is sheared, each lane's coordinates along the
  /// dimensions that are not kept, as one number. Otherwise empty.
  LaneList layerKeys;
};

class Addresses {
  IndexAnalysis analysis;

public:
  Addresses(const ShapeOps &shapes, const PassedTests &passed)
      : rows(analysis), shapes(shapes), passed(passed) {}

  void analyze(AccessOpInterface access);
  const AddressMap &of(mlir::Operation *access) const {
    return maps.at(access);
  }

  Rows rows;

private:
  int familyOf(mlir::Value memref, const RampAccess &access);
  void applyPlan(AccessOpInterface write, const RampAccess &described,
                 AddressMap &map) const;

  const ShapeOps &shapes;
  const PassedTests &passed;
  llvm::DenseMap<mlir::Operation *, AddressMap> maps;
  std::map<std::pair<void *, llvm::SmallVector<int>>, int> families;
};

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_ADDRESSES_H
