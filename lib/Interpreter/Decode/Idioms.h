// Instruction sequences that the ops of several dialects decode to.

#ifndef MULTIRAMP_LIB_INTERPRETER_DECODE_IDIOMS_H
#define MULTIRAMP_LIB_INTERPRETER_DECODE_IDIOMS_H

#include "lib/Interpreter/Decode/Decoder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace multiramp::interp {

using Shape = llvm::ArrayRef<int64_t>;

/// `start + sum(c[k] * strides[k])` for each coordinate `c` of `shape`, in
/// row-major order. It wraps.
template <typename T>
std::vector<T> enumerateRamp(T start, Shape shape, Shape strides) {
  std::vector<T> values = {start};
  for (size_t k = shape.size(); k-- > 0;) {
    size_t inner = values.size();
    values.resize(inner * shape[k]);
    for (size_t n = inner; n < values.size(); ++n)
      values[n] = static_cast<T>(static_cast<uint64_t>(values[n - inner]) +
                                 static_cast<uint64_t>(strides[k]));
  }
  return values;
}

/// Each lane's coordinate along `dimension`.
Slot coordinates(Decoder &d, Shape shape, size_t dimension);

/// The lanes of an integer, float or dense attribute.
std::optional<std::vector<int64_t>> bitsOf(mlir::Attribute attribute);

uint8_t flagsOf(mlir::arith::FastMathFlags flags);

/// The name of the `arith` op that combines two values.
llvm::StringRef combinerName(mlir::vector::CombiningKind kind, NumberType type);
/// Empty for `assign`.
llvm::StringRef combinerName(mlir::arith::AtomicRMWKind kind);

/// Combines `value` along `dimensions` onto `acc`, in the order of the lanes.
/// Without an `acc`, it starts from the first lane.
Slot reduce(Decoder &d, mlir::vector::CombiningKind kind, mlir::Value value,
            Slot acc, Shape dimensions, uint8_t flags);

/// An instruction on `memref[subscripts]`, for the caller to complete.
Instruction access(Decoder &d, Handler handler, mlir::Value memref,
                   std::vector<Slot> subscripts);

Slot loadElement(Decoder &d, mlir::Value memref, mlir::ValueRange subscripts);
void storeElement(Decoder &d, Slot value, mlir::Value memref,
                  mlir::ValueRange subscripts);

/// A `vector.load`, if `stored` is kNoSlot, or a `vector.store`, with an
/// optional mask. Returns what was loaded.
struct Transfer {
  mlir::Value memref;
  std::vector<Slot> subscripts;
  mlir::VectorType type;
  Slot stored = kNoSlot;
  Slot mask = kNoSlot;
  Slot passThrough = kNoSlot;
  std::optional<uint64_t> alignment = std::nullopt;
};
Slot transfer(Decoder &d, const Transfer &what);

/// A dense buffer of `type`, whose dynamic sizes are in `dynamicSizes`.
Slot allocate(Decoder &d, Handler handler, mlir::MemRefType type,
              llvm::ArrayRef<Slot> dynamicSizes, uint64_t alignment = 0);

/// A descriptor, part by part.
struct View {
  static View of(Descriptor memref);
  /// Gives it those sizes, and the strides of a row-major array.
  void makeDense(Decoder &d, llvm::ArrayRef<Slot> newSizes);
  Slot pack(Decoder &d) const;

  Slot allocation = kNoSlot;
  Slot base = kNoSlot;
  Slot offset = kNoSlot;
  llvm::SmallVector<Slot> sizes = {};
  llvm::SmallVector<Slot> strides = {};
};

/// Of the first element.
Slot addressOf(Decoder &d, mlir::Value memref);
Slot isMultiple(Decoder &d, Slot value, int64_t factor);

/// All the sizes of `type`, given the dynamic ones.
llvm::SmallVector<Slot> allSizes(Decoder &d, mlir::MemRefType type,
                                 llvm::ArrayRef<Slot> dynamicSizes);

struct LoopBounds {
  Slot lower;
  Slot upper;
  Slot step;
  uint8_t flags = 0;
};

/// Runs `body` for each value of the induction variables, the last fastest.
void loopNest(Decoder &d, mlir::ValueRange inductionVariables,
              llvm::ArrayRef<LoopBounds> ranges,
              llvm::function_ref<void()> body);

/// A loop whose body has its induction variable and then the carried values as
/// arguments, and yields the next ones.
void carryingLoop(Decoder &d, mlir::Operation *loop, LoopBounds range,
                  mlir::ValueRange initial);

/// An `if` with a then and an else region, which yield its results.
void conditional(Decoder &d, mlir::Operation *op, Slot condition);

} // namespace multiramp::interp

#endif // MULTIRAMP_LIB_INTERPRETER_DECODE_IDIOMS_H
