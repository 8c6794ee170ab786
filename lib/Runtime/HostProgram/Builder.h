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

struct Scalar {
  uint32_t id = 0;
};
struct Pointer {
  uint32_t id = 0;
};

inline Field scalarField(Scalar value, ElementType type) {
  return {false, value.id, type, Access::None};
}
/// The address alone. Barriers and flushes follow from `access`.
inline Field bufferField(Pointer buffer, Access access) {
  return {true, buffer.id, ElementType::I64, access};
}

class Builder {
public:
  /// The low bits of `bits` that `type` has.
  Scalar constant(ElementType type, uint64_t bits);
  Scalar index(int64_t value);
  Scalar variable();
  void assign(Scalar target, Scalar value);

  Scalar binary(BinaryOp op, ElementType type, Scalar lhs, Scalar rhs);
  /// `relations` is a set of `Relation`s, as in `Less | Equal`. Gives an i1.
  Scalar compare(unsigned relations, ElementType type, Scalar lhs, Scalar rhs);
  Scalar select(Scalar condition, Scalar ifTrue, Scalar ifFalse);
  /// Any `arith` cast between two types; `isSigned` says how the integers in
  /// it are read. A bit cast needs no instruction.
  Scalar convert(Scalar value, ElementType from, ElementType to, bool isSigned);

  Scalar scalarParameter(unsigned parameter);
  /// Of a buffer parameter, whether static or dynamic; strides in elements.
  Scalar size(unsigned parameter, unsigned dimension);
  Scalar stride(unsigned parameter, unsigned dimension);
  Scalar limit(Limit limit);

  void beginIf(Scalar condition);
  void beginElse();
  void endIf();
  /// Repeats until a `breakUnless` of the innermost loop finds 0.
  void beginLoop();
  void breakUnless(Scalar condition);
  void endLoop();

  /// Refuses the call if `condition` is 0. Each `{}` in `message` stands for
  /// the next of `values`, which are indices, and `{{` for a brace.
  void check(Scalar condition, std::string message,
             const std::vector<Scalar> &values = {});

  /// The first element of a buffer argument.
  Pointer bufferParameter(unsigned parameter);
  /// The caller's place for a result, which overlaps no argument. A dispatch, a
  /// `store` or a `copy` fills it.
  Pointer result(unsigned number);
  /// A buffer that gets `contents` when the kernel is loaded.
  Pointer global(std::string contents);
  Pointer pointerVariable();
  void assign(Pointer target, Pointer value);
  /// Uninitialized memory from the queue's workspace, aligned to 16 at least.
  /// It returns there when no register points into it.
  Pointer allocate(Scalar bytes);
  /// Empties the register. Safe while work that uses the memory is pending.
  void free(Pointer buffer);
  /// `byteOffset` may be negative.
  Pointer view(Pointer buffer, Scalar byteOffset);
  /// The device address, for tests of alignment and overlap.
  Scalar address(Pointer buffer);

  /// Waits for the work that writes the element, and reads it.
  Scalar load(Pointer buffer, ElementType type);
  /// Writes one element in queue order, without waiting.
  void store(Scalar value, Pointer buffer, ElementType type);
  /// Copies between ranges that do not overlap, in queue order.
  void copy(Pointer source, Pointer destination, Scalar bytes);

  /// Launches `Artifact::kernels[kernel]`, or nothing if any size is 0. The
  /// runtime checks the sizes, and packs `fields` like a C struct.
  void dispatch(unsigned kernel, std::array<Scalar, 3> groupCount,
                std::array<Scalar, 3> groupSize, std::vector<Field> fields);

  /// Every `begin` must have had its `end`.
  Program finish();

private:
  struct OpenLoop {
    size_t start;
    std::vector<size_t> breaks;
  };

  size_t emit(Instruction instruction);
  Scalar emitScalar(Opcode opcode, ElementType type,
                    std::array<uint32_t, 3> inputs, uint64_t immediate = 0);
  Pointer emitPointer(Opcode opcode, std::array<uint32_t, 2> inputs,
                      uint64_t immediate = 0);
  void jumpHere(size_t jump);

  Program program;
  /// For each open `if`, the jump that skips its current branch.
  std::vector<size_t> openIfs;
  std::vector<OpenLoop> openLoops;
};

} // namespace multiramp::host

#endif // MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_BUILDER_H
