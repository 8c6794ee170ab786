// Scalar loads and stores, with their views resolved.

#ifndef MULTIRAMP_LIB_ANALYSIS_MEMORYACCESS_H
#define MULTIRAMP_LIB_ANALYSIS_MEMORYACCESS_H

#include "lib/Analysis/IndexAnalysis.h"
#include "lib/IR/Combiners.h"

namespace multiramp {

/// An element of the memref that a chain of views leads back to.
struct Address {
  mlir::Value buffer;
  /// One for each dimension; or if `isLinear`, only the distance in elements
  /// from the start of `buffer`.
  llvm::SmallVector<Polynomial, 2> subscripts;
  bool isLinear = false;
  /// Whether the subscripts hold only modulo 2^64.
  bool mayWrap = false;

  static Address resolve(IndexAnalysis &analysis, mlir::Value memref,
                         mlir::ValueRange indices);
  /// Moves to the same element in the source of `buffer`. False if that is no
  /// view that can be seen through.
  bool leaveView(IndexAnalysis &analysis);
  /// The same element, in the memref that `buffer` leads back to.
  Address throughViews(IndexAnalysis &analysis) const;

  Polynomial linear(IndexAnalysis &analysis) const;

  /// Whether both are certainly one element.
  bool operator==(const Address &other) const {
    return buffer == other.buffer && isLinear == other.isLinear &&
           subscripts == other.subscripts;
  }
};

/// Two addresses in one buffer are the same where all of these are zero.
/// `rename` is applied to the polynomials of `second`.
llvm::SmallVector<Polynomial>
differencesBetween(IndexAnalysis &analysis, const Address &first,
                   const Address &second,
                   llvm::function_ref<Polynomial(const Polynomial &)> rename);

/// The operands of a `memref.load`, `memref.store` or `memref.atomic_rmw`.
struct AccessOperands {
  mlir::OpOperand *memref;
  mlir::MutableOperandRange indices;

  /// Nothing for any other op, or for a layout that is not strided.
  static std::optional<AccessOperands> of(mlir::Operation *op);
};

struct MemoryAccess {
  mlir::Operation *op;
  Address address;
  bool writes;
  /// Set where the access only combines a value into memory, so that it may
  /// change places with any other of that kind.
  std::optional<CombiningKind> commutesAs = std::nullopt;

  mlir::Type getElementType() const;
};

/// The accesses under `root`, in the order of the text.
llvm::SmallVector<MemoryAccess, 0> collectAccesses(IndexAnalysis &analysis,
                                                   mlir::Operation *root);

/// The stores and atomics under `root` that may write the memory of `memref`.
int64_t countWrites(mlir::Operation *root, mlir::Value memref);

/// `roots`, and the values in `scope` that arithmetic computes them from.
llvm::DenseSet<mlir::Value> arithmeticBehind(llvm::ArrayRef<mlir::Value> roots,
                                             mlir::Operation *scope);
/// The same for all the subscripts in the nest at `scope`.
llvm::DenseSet<mlir::Value> findAddressing(mlir::Operation *scope);

/// Whether the access `op` is in bounds only because an `mr.check` comes before
/// it, other than one at the start of the call. It must not move ahead of any
/// check, nor run where the program would not run it.
bool isGuarded(mlir::Operation *op);

/// Whether `op` itself, its regions aside, has an effect that is not such an
/// access, the start or end of a buffer's life, or a check. Checks may run in
/// any order, since any one failure may be reported.
bool hasOtherEffects(mlir::Operation *op);
bool containsOtherEffects(mlir::Operation *root);

bool isDefinedInside(mlir::Value value, mlir::Operation *op);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_MEMORYACCESS_H
