// Arithmetic on sizes that reads like C++.
//
// An `Index` is a constant or an `index` value. Constants compute at once, and
// anything else emits `arith` ops through the builder that the value came with.
// So one function both emits a mapping and, given constants, evaluates it.

#ifndef MULTIRAMP_LIB_TRANSFORMS_INDEX_H
#define MULTIRAMP_LIB_TRANSFORMS_INDEX_H

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace multiramp {

class Index {
public:
  Index(int64_t constant = 0) : number(constant) {}
  /// `builder` must outlive every `Index` that is computed from this one.
  Index(mlir::ImplicitLocOpBuilder &builder, mlir::Value value);

  bool isConstant() const { return !value; }
  bool is(int64_t constant) const { return isConstant() && number == constant; }
  int64_t getConstant() const { return number; }
  mlir::Value getValue(mlir::ImplicitLocOpBuilder &at) const;

  /// These wrap.
  friend Index operator+(const Index &a, const Index &b);
  friend Index operator-(const Index &a, const Index &b);
  friend Index operator*(const Index &a, const Index &b);
  /// Division is unsigned, and the divisor is not 0.
  friend Index operator/(const Index &a, const Index &b);
  friend Index operator%(const Index &a, const Index &b);
  friend Index min(const Index &a, const Index &b);
  friend Index max(const Index &a, const Index &b);

  using Several = llvm::SmallVector<Index, 3>;
  /// The same number of results from either side, of which only one runs.
  Several ifOne(const Several &then,
                llvm::function_ref<Several()> otherwise) const;

private:
  template <typename Op, typename Fold>
  static Index apply(const Index &a, const Index &b, Fold fold);

  mlir::ImplicitLocOpBuilder *builder = nullptr;
  mlir::Value value;
  int64_t number = 0;
};

/// For `a >= 0` and `b >= 1`.
inline Index ceilDiv(const Index &a, const Index &b) {
  return (a + (b - 1)) / b;
}

inline Index clamp(const Index &a, const Index &low, const Index &high) {
  return max(min(a, high), low);
}

Index product(llvm::ArrayRef<Index> factors);

/// The digits of `number`, least significant first; the last takes all that is
/// left. `number` is less than the product of `radices`.
llvm::SmallVector<Index> toDigits(Index number, llvm::ArrayRef<Index> radices);

mlir::Value compare(mlir::ImplicitLocOpBuilder &builder,
                    mlir::arith::CmpIPredicate predicate, const Index &a,
                    const Index &b);

} // namespace multiramp

#endif // MULTIRAMP_LIB_TRANSFORMS_INDEX_H
