// Builds scalar SPIR-V code and structured control flow.

#ifndef MULTIRAMP_CODEGEN_SPIRV_SPIRVBUILDER_H
#define MULTIRAMP_CODEGEN_SPIRV_SPIRVBUILDER_H

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/Builders.h"

namespace multiramp::tospirv {

using ScalarList = llvm::SmallVector<mlir::Value, 4>;

class SpirvBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  /// An instruction with one result, folded if it can be.
  template <typename Op>
  mlir::Value emit(mlir::Type result, mlir::ValueRange operands) {
    return emit(Op::getOperationName(), result, operands);
  }
  /// One whose result has the type of its first operand.
  template <typename Op, typename... Rest>
  mlir::Value apply(mlir::Value first, Rest... rest) {
    return emit<Op>(first.getType(), mlir::ValueRange{first, rest...});
  }
  /// One whose result is a boolean.
  template <typename Op, typename... Operands>
  mlir::Value test(Operands... operands) {
    return emit<Op>(getI1Type(), mlir::ValueRange{operands...});
  }
  /// Float arithmetic that the driver must neither fuse nor reorder.
  template <typename Op, typename... Rest>
  mlir::Value exactly(mlir::Value first, Rest... rest) {
    mlir::Value result = apply<Op>(first, rest...);
    result.getDefiningOp()->setAttr("no_contraction", getUnitAttr());
    return result;
  }

  mlir::Value constant(mlir::TypedAttr value);
  /// The low bits of `value`, in an integer or boolean `type`.
  mlir::Value integer(mlir::Type type, int64_t value);
  /// The same, in the type of `model`.
  mlir::Value like(mlir::Value model, int64_t value) {
    return integer(model.getType(), value);
  }
  mlir::Value int32(int64_t value) { return integer(getI32Type(), value); }
  mlir::Value int64(int64_t value) { return integer(getI64Type(), value); }
  mlir::Value undefined(mlir::Type type);

  mlir::Value add(mlir::Value a, mlir::Value b);
  mlir::Value sub(mlir::Value a, mlir::Value b);
  mlir::Value mul(mlir::Value a, mlir::Value b);
  mlir::Value mask(mlir::Value x, int64_t bits);
  mlir::Value bitOr(mlir::Value a, mlir::Value b);
  mlir::Value shiftLeft(mlir::Value x, int64_t amount);
  /// Shifts zeros in.
  mlir::Value shiftRight(mlir::Value x, int64_t amount);
  mlir::Value select(mlir::Value condition, mlir::Value ifTrue,
                     mlir::Value ifFalse);

  /// Truncates or extends an integer or a boolean.
  mlir::Value resize(mlir::Value x, mlir::Type type, bool isSigned = false);
  /// The low half of a 64-bit integer, computed in 32 bits where it can be.
  mlir::Value lowWord(mlir::Value x);
  mlir::Value bitcast(mlir::Value x, mlir::Type type);
  /// `x` as the integer of its width.
  mlir::Value bitsOf(mlir::Value x);

  ScalarList ifElse(mlir::Value condition,
                    llvm::function_ref<ScalarList()> ifTrue,
                    llvm::function_ref<ScalarList()> ifFalse);
  void ifThen(mlir::Value condition, llvm::function_ref<void()> body);
  /// Replaces the state by what `body` makes of it while `test` holds, and
  /// returns the last state. `test` must not read memory: lavapipe loses what a
  /// work-item has loaded on its way out of a loop.
  ScalarList loop(const ScalarList &initial,
                  llvm::function_ref<mlir::Value(const ScalarList &)> test,
                  llvm::function_ref<ScalarList(const ScalarList &)> body);

  /// The float `x`, in a form in which lavapipe cannot see a constant. It takes
  /// x + 0 for x, x * 0 for 0 and x / 0 for anything, whatever the module says.
  mlir::Value hide(mlir::Value x);

  /// The 64-bit integer `x`, in a form that lavapipe can neither look into nor
  /// find equal in all work-items. Two of its faults need this:
  ///
  /// - Version 22.3 narrows a signed comparison of a constant with an extended
  ///   i32, and takes the least i32 for +2^31 in doing so.
  /// - Version 26.2 loads from an address that all work-items share even if
  ///   none is active, as in a loop without iterations or a short branch.
  mlir::Value hideInteger(mlir::Value x) { return add(x, hiddenZero); }

  /// False and a 64-bit 0, which lavapipe cannot know. Other drivers can, so
  /// hiding costs them nothing.
  mlir::Value never;
  mlir::Value hiddenZero;

private:
  mlir::Value emit(llvm::StringRef name, mlir::Type result,
                   mlir::ValueRange operands);
  mlir::Value lowWord(mlir::Value x, int depth);
};

inline unsigned widthOf(mlir::Value x) {
  return x.getType().getIntOrFloatBitWidth();
}

} // namespace multiramp::tospirv

#endif // MULTIRAMP_CODEGEN_SPIRV_SPIRVBUILDER_H
