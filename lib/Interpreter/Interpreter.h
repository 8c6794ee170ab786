// The interpreter: the executable definition of docs/semantics.md, and the
// oracle that every pass and back end is tested against. It shares no code
// with them.

#ifndef MULTIRAMP_LIB_INTERPRETER_INTERPRETER_H
#define MULTIRAMP_LIB_INTERPRETER_INTERPRETER_H

#include "lib/Interpreter/Options.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <variant>
#include <vector>

namespace multiramp::interp {

/// The bit pattern of an integer or a float, in the low bits. The other bits
/// are ignored in an argument, and zero in a result.
struct Scalar {
  uint64_t bits = 0;

  bool operator==(const Scalar &) const = default;
};

/// Host memory that stands for a memref. Arrays may overlap. An `i1` element
/// takes one byte, and an `index` element eight.
struct HostArray {
  /// The element whose subscripts are all zero.
  void *data = nullptr;
  llvm::SmallVector<int64_t, 4> sizes;
  /// In elements. They must agree with the parameter's layout.
  llvm::SmallVector<int64_t, 4> strides;
  /// What the program sees as the offset, if the layout leaves that dynamic.
  int64_t offset = 0;
};

using Argument = std::variant<Scalar, HostArray>;

/// Calls `function`, which must verify, and returns its results, which must be
/// scalars. Stores go straight to the arrays.
///
/// Fails with an error at the op at fault if the program makes a mistake or
/// does something undefined, holds an op or a type that has no meaning here, or
/// does not fit the arguments. The arrays then keep what was stored until that
/// point.
mlir::FailureOr<llvm::SmallVector<Scalar>>
run(mlir::func::FuncOp function, llvm::ArrayRef<Argument> arguments,
    const Options &options = {});

/// A copy of what a function has returned. A scalar has no sizes.
struct ReturnedArray {
  std::vector<int64_t> sizes;
  /// The elements, in row-major order.
  std::vector<std::byte> bytes;
};

/// Like `run`, but the results may also be memrefs.
mlir::FailureOr<std::vector<ReturnedArray>>
runForArrays(mlir::func::FuncOp function, llvm::ArrayRef<Argument> arguments,
             const Options &options = {});

} // namespace multiramp::interp

#endif // MULTIRAMP_LIB_INTERPRETER_INTERPRETER_H
