// The run-time parts of addresses, and the 1-D views that they index.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_ROWS_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_ROWS_H

#include "lib/Analysis/IndexAnalysis.h"
#include "passes/FlattenRamps/Lanes.h"

#include <deque>
#include <map>

namespace multiramp::flatten {

class FlattenContext;

/// A constant number of elements from a row. Two addresses in the same row can
/// be compared, even across accesses. Addresses in different rows generally
/// cannot.
struct RowAddress {
  int row;
  int64_t offset;

  auto operator<=>(const RowAddress &) const = default;
};

/// A row is a memref and an offset in it that is known only at run time: a sum
/// of terms with constant coefficients. Equal rows get equal numbers.
class Rows {
public:
  /// Term numbers with their coefficients, in increasing order of number.
  using TermSum = llvm::SmallVector<std::pair<int, int64_t>, 4>;

  explicit Rows(IndexAnalysis &analysis) : analysis(analysis) {}

  /// The number of the term `factor`, times the index `data` if there is one.
  int termFor(const Polynomial &factor, LaneRef data = {});
  int rowFor(mlir::Value memref, const TermSum &terms);

  /// A 1-D memref of unit stride that covers `memref`.
  mlir::Value viewOf(mlir::Value memref) { return viewFor(memref).memref; }

  /// The subscript of `address` in the view of its memref.
  mlir::Value indexOf(FlattenContext &context, RowAddress address);

  /// The subscripts in the view of some lanes of `memref[subscripts]`, as a
  /// scalar plus a vector.
  std::pair<mlir::Value, mlir::Value> indicesOf(FlattenContext &context,
                                                mlir::Value memref,
                                                mlir::ValueRange subscripts,
                                                llvm::ArrayRef<LaneId> lanes);

private:
  struct FlatView {
    mlir::Value memref;
    /// The subscript of the original's first element, or null for 0.
    mlir::Value origin;
  };

  struct RowTerm {
    Polynomial factor;
    LaneRef data;

    bool operator<(const RowTerm &other) const;
  };

  FlatView viewFor(mlir::Value memref);
  mlir::Value originOf(FlattenContext &context, mlir::Value memref);
  mlir::Value emitTerm(FlattenContext &context, int number);

  IndexAnalysis &analysis;
  std::deque<RowTerm> terms;
  std::map<RowTerm, int> termNumbers;
  std::deque<std::pair<mlir::Value, TermSum>> rows;
  std::map<std::pair<void *, TermSum>, int> rowNumbers;
  llvm::DenseMap<mlir::Value, FlatView> views;
};

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_ROWS_H
