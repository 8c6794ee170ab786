#ifndef MULTIRAMP_LIB_ANALYSIS_INDEXANALYSIS_H
#define MULTIRAMP_LIB_ANALYSIS_INDEXANALYSIS_H

#include "lib/Ramp/Aliasing.h"
#include "lib/Ramp/LaneIndex.h"

#include "mlir/IR/Builders.h"

namespace multiramp {

/// Recognises integer arithmetic in the IR as polynomials and ramps, and builds
/// IR from them. An integer stands for its signed value.
///
/// Results are cached by value, so erase no op that an analysis has seen while
/// you still use that analysis, unless you call `forget`.
class IndexAnalysis {
public:
  enum class Overflow {
    /// For subscripts and loop bounds, where overflow in `index` is undefined.
    Undefined,
    /// For any other value. See `mayWrap`.
    Wraps,
  };

  explicit IndexAnalysis(Overflow overflow = Overflow::Undefined)
      : overflow(overflow) {}

  /// Never fails: what is not understood becomes a variable.
  Polynomial polynomial(mlir::Value scalar);
  /// The lanes of a vector in row-major order, in whatever dimensions they
  /// need. A scalar has none. Fails where lanes are unrelated.
  mlir::FailureOr<LaneIndex> lanes(mlir::Value value);
  /// Whether the result for `value` holds only modulo 2^64. It is then right as
  /// an address, but it proves no range and no inequality.
  bool mayWrap(mlir::Value value);
  Interval range(mlir::Value value);

  Polynomial size(mlir::Value memref, unsigned dim);
  /// In elements. The layout is strided.
  llvm::SmallVector<Polynomial> strides(mlir::Value memref);
  /// The distance in elements from `memref[0, ..., 0]`. A scalar if all the
  /// subscripts are.
  mlir::FailureOr<LaneIndex> linearIndex(mlir::Value memref,
                                         mlir::ValueRange subscripts);

  /// The value that `variable` stands for; for a size or a stride, its memref.
  mlir::Value sourceOf(const Symbol &variable) const;
  /// The variable for `scalar` itself, such as an induction variable.
  Symbol variableFor(mlir::Value scalar);

  /// Builds an `index`. The sources of the variables must dominate `builder`.
  mlir::Value materialize(mlir::OpBuilder &builder, mlir::Location loc,
                          const Polynomial &value) const;
  /// Builds an `mr.ramp` with the ramp's own shape, or an `index` for a scalar.
  mlir::Value materialize(mlir::OpBuilder &builder, mlir::Location loc,
                          const MultiRamp &ramp) const;
  /// Builds the `i1` that says whether `test` holds.
  mlir::Value materialize(mlir::OpBuilder &builder, mlir::Location loc,
                          const AliasFreedom &test) const;

  /// Call this before `values` are erased. It may end all earlier results.
  void forget(mlir::ValueRange values);
  /// Call this when the op of `values` has changed, so that more may be known.
  /// It too may end all earlier results.
  void reconsider(mlir::ValueRange values);

private:
  struct Known {
    LaneIndex index;
    bool mayWrap = false;
  };
  struct Variable {
    enum Role { Itself, Size, Stride };
    Role role;
    mlir::Value source;
    unsigned dim;
    Symbol symbol;
  };

  mlir::FailureOr<Known> analyze(mlir::Value value);
  mlir::FailureOr<Known> analyzeOp(mlir::Operation *op);
  mlir::FailureOr<Known> analyzeRamp(mlir::Operation *op);
  mlir::FailureOr<Known> analyzeRearrangement(mlir::Operation *op);
  mlir::FailureOr<Known> analyzeBinary(mlir::Operation *op);
  mlir::FailureOr<Known> analyzeCast(mlir::Operation *op);
  mlir::FailureOr<Known> unlessWrapped(mlir::Operation *op, Known result) const;

  /// A longer chain of arithmetic is cut, to bound the stack.
  bool isTooDeep() const { return depth >= 128; }

  Interval rangeOfOpaque(mlir::Value scalar);
  Residue residueOfOpaque(mlir::Value scalar);
  Symbol variable(Variable::Role role, mlir::Value source, unsigned dim,
                  llvm::function_ref<std::pair<Interval, Residue>()> facts);
  mlir::Value materializeSymbol(mlir::OpBuilder &builder, mlir::Location loc,
                                const Symbol &symbol) const;

  Overflow overflow;
  unsigned depth = 0;
  llvm::DenseMap<mlir::Value, mlir::FailureOr<Known>> cache;
  /// Indexed by the symbol's id.
  llvm::SmallVector<Variable, 0> variables;
  llvm::DenseSet<mlir::Value> sources;
  llvm::DenseMap<std::tuple<unsigned, mlir::Value, unsigned>, unsigned> ids;
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_INDEXANALYSIS_H
