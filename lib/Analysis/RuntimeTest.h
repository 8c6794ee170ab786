#ifndef MULTIRAMP_LIB_ANALYSIS_RUNTIMETEST_H
#define MULTIRAMP_LIB_ANALYSIS_RUNTIMETEST_H

#include "lib/Analysis/IndexAnalysis.h"
#include "lib/Ramp/Span.h"

#include "llvm/ADT/MapVector.h"

namespace multiramp {

/// What must hold at run time for a decision to be right. All of it is checked
/// by one condition.
class RuntimeTest {
public:
  /// Holds if at least one of the spans does not contain zero.
  using Clause = llvm::SmallVector<Span, 1>;

  /// The two memrefs share no byte. With `orTheSame` they may also have the
  /// same address and strides, as in a call in place.
  void requireApart(mlir::Value lhs, mlir::Value rhs, bool orTheSame = false);
  void require(const Clause &clause);
  void require(const RuntimeTest &other);

  /// Whether the test is as long as one may be. The pairs of memrefs grow with
  /// the square of their number.
  bool isFull() const { return apart.size() >= maxPairs; }
  bool holdsApart(mlir::Value lhs, mlir::Value rhs) const;
  bool testsOverlap() const { return !apart.empty(); }
  bool testsDistances() const { return !clauses.empty(); }
  bool empty() const { return !testsOverlap() && !testsDistances(); }

  /// Builds the `i1`. `analysis` is the one that the clauses came from.
  mlir::Value materialize(mlir::OpBuilder &builder, mlir::Location loc,
                          IndexAnalysis &analysis) const;

private:
  static constexpr size_t maxPairs = 256;

  /// Each pair is there in one order, with its `orTheSame`.
  llvm::MapVector<std::pair<mlir::Value, mlir::Value>, bool> apart;
  llvm::SmallVector<Clause, 0> clauses;
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_RUNTIMETEST_H
