// Translates MLIR into the executor's instructions, once, before a run.

#ifndef MULTIRAMP_LIB_INTERPRETER_DECODE_DECODER_H
#define MULTIRAMP_LIB_INTERPRETER_DECODE_DECODER_H

#include "lib/Interpreter/Execute/Handlers.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace multiramp::interp {

/// Decodes `entry` and all that it calls, or reports an op that it cannot.
mlir::FailureOr<DecodedProgram> decodeProgram(mlir::FunctionOpInterface entry,
                                              const Options &options);

/// Of a scalar, vector or memref type that the decoder has accepted.
NumberType elementOf(mlir::Type type);
uint32_t lanesOf(mlir::Type type);

/// Saturates where the product would overflow.
uint64_t countElements(llvm::ArrayRef<int64_t> shape);

/// What the functions of one program share while they are decoded.
struct Linker {
  explicit Linker(const Options &options) : options(options) {}

  /// Numbers a function, and has it decoded later.
  unsigned numberOf(mlir::FunctionOpInterface function);

  const Options &options;
  DecodedProgram program;
  mlir::SymbolTableCollection symbols;
  llvm::DenseMap<mlir::Operation *, unsigned> numbers;
  llvm::SmallVector<mlir::FunctionOpInterface> pending;
  bool refused = false;
};

/// Builds one function. A method that returns a slot returns the first of a
/// value, which may share its slots with others: values never change.
class Decoder {
public:
  Decoder(Linker &linker, Function &function, mlir::Operation *origin);

  void decodeFunction(mlir::FunctionOpInterface op);
  /// Decodes all but the terminator, and frees the stack buffers of its scope.
  void decodeBody(mlir::Block &block);
  /// Reports that the current op cannot run. No op after it is decoded.
  void refuse(const llvm::Twine &reason);
  bool accept(mlir::TypeRange types);
  /// Makes `op` the one that instructions and refusals are blamed on.
  void moveTo(mlir::Operation *op);
  Site site() const { return currentSite; }

  // Values.
  Slot reserve(uint64_t lanes);
  Slot define(mlir::Value value);
  /// Gives the values consecutive slots.
  Slot define(mlir::ValueRange values);
  void bind(mlir::Value value, Slot slot) { slots[value] = slot; }
  void bind(mlir::ValueRange values, Slot first);
  /// kNoSlot for a null value.
  Slot slotOf(mlir::Value value) const;
  Slot indexSlot(mlir::OpFoldResult index);
  /// The slot of every lane of the values.
  std::vector<Slot> laneSlots(mlir::ValueRange values) const;
  Descriptor descriptorOf(mlir::Value memref) const;

  // Constants.
  Slot constant(int64_t bits);
  Slot constants(llvm::ArrayRef<int64_t> bits, Taint taint = 0);
  Slot poison(uint32_t lanes);

  // Instructions.
  /// Returns its position.
  size_t emit(Instruction instruction);
  /// Emits it with new slots for its result.
  Slot produce(Instruction instruction);
  size_t position() const { return function.code.size(); }
  int64_t distanceTo(size_t target) const;
  /// Makes the jump at `from` land on the next instruction.
  void land(size_t from);

  Slot permute(std::vector<Slot> sources);
  Slot splat(Slot scalar, uint32_t lanes);
  /// Overwrites the slots from `first` on, as if all were read first.
  void assign(Slot first, std::vector<Slot> sources);
  /// The `arith` or `math` op of that name.
  Slot compute(llvm::StringRef name, NumberType type, Slot a, Slot b,
               uint32_t lanes = 1, uint8_t flags = 0);
  Slot compare(unsigned relations, Slot a, Slot b, uint32_t lanes = 1,
               uint8_t flags = 0);
  Slot select(Slot condition, Slot a, Slot b, uint32_t lanes = 1);
  void require(Slot condition, llvm::StringRef text,
               std::vector<Slot> details = {});
  void branch(Slot condition, llvm::function_ref<void()> ifTrue,
              llvm::function_ref<void()> ifFalse = nullptr);

  // Scalar index arithmetic.
  Slot add(Slot a, Slot b) { return compute("arith.addi", kIndex, a, b); }
  Slot subtract(Slot a, Slot b) { return compute("arith.subi", kIndex, a, b); }
  Slot multiply(Slot a, Slot b) { return compute("arith.muli", kIndex, a, b); }
  /// For operands that are not negative. It stops at the greatest index.
  Slot multiplySaturating(Slot a, Slot b);
  Slot both(Slot a, Slot b) { return compute("arith.andi", kBoolean, a, b); }

  Linker &linker;

private:
  void decode(mlir::Operation *op);

  Function &function;
  Site currentSite = 0;
  llvm::DenseMap<mlir::Value, Slot> slots;
  std::unordered_map<int64_t, Slot> scalarConstants;
  /// The ops that end the life of some `memref.alloca`.
  llvm::SmallPtrSet<mlir::Operation *, 4> stackScopes;
};

/// How to decode each op that is not plainly elementwise.
class OpTable {
public:
  using Entry = std::function<void(Decoder &, mlir::Operation *)>;

  template <typename OpT>
  void add(void (*decode)(Decoder &, OpT)) {
    entries[mlir::TypeID::get<OpT>()] = [decode](Decoder &decoder,
                                                 mlir::Operation *op) {
      decode(decoder, mlir::cast<OpT>(op));
    };
  }
  template <typename... Fns>
  void addAll(Fns... decoders) {
    (add(decoders), ...);
  }

  const Entry *find(mlir::Operation *op) const {
    auto found = entries.find(op->getName().getTypeID());
    return found == entries.end() ? nullptr : &found->second;
  }

private:
  llvm::DenseMap<mlir::TypeID, Entry> entries;
};

/// For an op whose results are its operands, lane for lane.
template <typename OpT>
void decodeAlias(Decoder &d, OpT op) {
  for (auto [result, operand] : llvm::zip(op->getResults(), op->getOperands()))
    d.bind(result, d.slotOf(operand));
}

/// For an op that has no effect here.
template <typename OpT>
void decodeNothing(Decoder &, OpT) {}

void addAffineOps(OpTable &table);
void addArithOps(OpTable &table);
void addControlOps(OpTable &table);
void addKernelOps(OpTable &table);
void addMatrixUnitOps(OpTable &table);
void addMemoryOps(OpTable &table);
void addRampOps(OpTable &table);
void addShuffleOps(OpTable &table);
void addVectorOps(OpTable &table);
void addViewOps(OpTable &table);

/// Returns false if `op` is not one instruction on each lane.
bool decodeElementwise(Decoder &d, mlir::Operation *op);

/// Gives a kernel the parameters that its group's memory arrives in, and
/// allocates its private memory.
void decodeKernelEntry(Decoder &d, mlir::FunctionOpInterface kernel);

} // namespace multiramp::interp

#endif // MULTIRAMP_LIB_INTERPRETER_DECODE_DECODER_H
