// Writes a host program, with structured control flow.
//
// Each operation gives a new register. A value that a loop carries or a branch
// yields is a `variable`, which `assign` overwrites:
//
//   Scalar i = b.variable();
//   b.assign(i, b.index(0));
//   b.beginLoop();
//   b.breakUnless(b.compare(Less, ElementType::Index, i, n));
//   ...
//   b.assign(i, b.binary(BinaryOp::Add, ElementType::Index, i, b.index(1)));
//   b.endLoop();

#ifndef MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_BUILDER_H
#define MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_BUILDER_H

#include "lib/Runtime/HostProgram/Program.h"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace multiramp::host {

struct ScalarRegister {
  uint32_t id = 0;
};
struct PointerRegister {
  uint32_t id = 0;
};

inline Field scalarField(ScalarRegister value, ElementType type) {
  return {false, value.id, type, Access::None};
}
/// The address alone. Barriers and flushes follow from `access`.
inline Field bufferField(PointerRegister buffer, Access access) {
  return {true, buffer.id, ElementType::I64, access};
}

class BytecodeWriter {
public:
  /// The low bits of `bits` that `type` has.
  ScalarRegister constant(ElementType type, uint64_t bits);
  ScalarRegister index(int64_t value);
  ScalarRegister variable();
  void assign(ScalarRegister target, ScalarRegister value);

  ScalarRegister binary(BinaryOp op, ElementType type, ScalarRegister lhs,
                        ScalarRegister rhs);
  /// `relations` is a set of `CompareRelation`s, as in `Less | Equal`. Gives an
  /// i1.
  ScalarRegister compare(unsigned relations, ElementType type,
                         ScalarRegister lhs, ScalarRegister rhs);
  ScalarRegister select(ScalarRegister condition, ScalarRegister ifTrue,
                        ScalarRegister ifFalse);
  /// Any `arith` cast between two types; `isSigned` says how the integers in
  /// it are read. A bit cast needs no instruction.
  ScalarRegister convert(ScalarRegister value, ElementType from, ElementType to,
                         bool isSigned);

  ScalarRegister scalarParameter(unsigned parameter);
  /// Of a buffer parameter, whether static or dynamic; strides in elements.
  ScalarRegister size(unsigned parameter, unsigned dimension);
  ScalarRegister stride(unsigned parameter, unsigned dimension);
  ScalarRegister limit(Limit limit);

  void beginIf(ScalarRegister condition);
  void beginElse();
  void endIf();
  /// Repeats until a `breakUnless` of the innermost loop finds 0.
  void beginLoop();
  void breakUnless(ScalarRegister condition);
  void endLoop();

  /// Refuses the call if `condition` is 0. Each `{}` in `message` stands for
  /// the next of `values`, which are indices, and `{{` for a brace.
  void check(ScalarRegister condition, std::string message,
             const std::vector<ScalarRegister> &values = {});

  /// The first element of a buffer argument.
  PointerRegister bufferParameter(unsigned parameter);
  /// The caller's place for a result, which overlaps no argument. A dispatch, a
  /// `store` or a `copy` fills it.
  PointerRegister result(unsigned number);
  /// The memory of a result that is an array, which is new and uninitialized.
  PointerRegister allocateResult(unsigned number,
                                 const std::vector<ScalarRegister> &sizes);
  /// A buffer that gets `Artifact::globals[number]` when the kernel is loaded.
  PointerRegister global(unsigned number);
  PointerRegister pointerVariable();
  void assign(PointerRegister target, PointerRegister value);
  /// Uninitialized memory from the queue's workspace, aligned to 16 at least.
  /// It returns there when no register points into it.
  PointerRegister allocate(ScalarRegister bytes);
  /// Empties the register. Safe while work that uses the memory is pending.
  void free(PointerRegister buffer);
  /// `byteOffset` may be negative.
  PointerRegister view(PointerRegister buffer, ScalarRegister byteOffset);
  /// The device address, for tests of alignment and overlap.
  ScalarRegister address(PointerRegister buffer);

  /// Waits for the work that writes the element, and reads it.
  ScalarRegister load(PointerRegister buffer, ElementType type);
  /// Writes one element in queue order, without waiting.
  void store(ScalarRegister value, PointerRegister buffer, ElementType type);
  /// Copies between ranges that do not overlap, in queue order.
  void copy(PointerRegister source, PointerRegister destination,
            ScalarRegister bytes);

  /// Launches `Artifact::kernels[kernel]`, or nothing if any size is 0. The
  /// runtime checks the sizes, and packs `fields` like a C struct.
  void dispatch(unsigned kernel, std::array<ScalarRegister, 3> groupCount,
                std::array<ScalarRegister, 3> groupSize,
                std::vector<Field> fields);

  /// Waits for the work so far, and charges the time from here on to
  /// `Artifact::profiledNests[nest]`.
  void enterNest(unsigned nest);

  /// Every `begin` must have had its `end`.
  Bytecode finish();

private:
  struct OpenLoop {
    size_t start;
    std::vector<size_t> breaks;
  };

  size_t emit(HostInstruction instruction);
  ScalarRegister emitScalar(Opcode opcode, ElementType type,
                            std::array<uint32_t, 3> inputs,
                            uint64_t immediate = 0);
  PointerRegister emitPointer(Opcode opcode, std::array<uint32_t, 2> inputs,
                              uint64_t immediate = 0);
  void jumpHere(size_t jump);

  Bytecode program;
  /// For each open `if`, the jump that skips its current branch.
  std::vector<size_t> openIfs;
  std::vector<OpenLoop> openLoops;
};

} // namespace multiramp::host

#endif // MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_BUILDER_H
