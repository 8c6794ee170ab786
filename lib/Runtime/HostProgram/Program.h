// The host side of a GPU function, as a program for a small register machine.
//
// There are two files of mutable registers. A scalar register holds the bits of
// a number, zero-extended to 64, and starts as 0. A buffer register holds an
// address and shares ownership of the memory there, and starts empty.

#ifndef MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_PROGRAM_H
#define MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_PROGRAM_H

#include "multiramp/Artifact.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace multiramp::host {

// Artifacts store the values of these enums, so new ones go at the end.

/// Integer operations wrap, as in `arith`. Division by zero fails the call.
enum class BinaryOp : uint8_t {
  Add,
  Sub,
  Mul,
  /// Signed, and clamped to the type's range: for sizes and bounds.
  AddSaturated,
  MulSaturated,
  DivS,
  DivU,
  RemS,
  RemU,
  CeilDivS,
  CeilDivU,
  FloorDivS,
  MinS,
  MaxS,
  MinU,
  MaxU,
  And,
  Or,
  Xor,
  Shl,
  ShrS,
  ShrU,
  AddF,
  SubF,
  MulF,
  DivF,
  RemF,
  MinimumF,
  MaximumF,
  MinNumF,
  MaxNumF,
};

/// The operands' relations for which a comparison is true, as a bit set.
enum CompareRelation : uint8_t {
  Less = 1,
  Equal = 2,
  Greater = 4,
  /// One operand is a NaN.
  Unordered = 8,
  /// Not a relation: compares integers without their sign.
  AsUnsigned = 16,
};

/// What `DeviceLimits` says of the device that runs the program.
enum class Limit : uint8_t {
  MaxGroupCountX,
  MaxGroupCountY,
  MaxGroupCountZ,
  MaxGroupSizeX,
  MaxGroupSizeY,
  MaxGroupSizeZ,
  MaxGroupItems,
  SubgroupWidth,
  MaxLoopIterations,
};

/// `BytecodeWriter` documents each, and Program.cpp has the table of their
/// operands.
enum class Opcode : uint8_t {
  Constant,
  Move,
  Binary,
  Compare,
  Select,
  ConvertSigned,
  ConvertUnsigned,
  Parameter,
  Size,
  Stride,
  Limit,
  Jump,
  JumpUnless,
  Check,
  Buffer,
  Result,
  Global,
  MoveBuffer,
  Allocate,
  Free,
  View,
  Address,
  Load,
  Store,
  Copy,
  Dispatch,
  ResultSize,
  AllocateResult,
  EnterNest,
};

/// One letter for each operand: `s` a scalar register, `b` a buffer register.
std::string_view getOperandKinds(Opcode opcode);

struct HostInstruction {
  Opcode opcode = Opcode::Constant;
  ElementType type = ElementType::I64;
  /// The register that is written, if any, comes first.
  std::array<uint32_t, 4> operands = {};
  uint64_t immediate = 0;

  bool operator==(const HostInstruction &) const = default;
};

/// The immediate of `Size` and `Stride`, and with a result for the parameter,
/// of `ResultSize`.
struct ParameterDimension {
  uint32_t parameter = 0;
  uint32_t dimension = 0;

  uint64_t pack() const { return uint64_t{parameter} << 32 | dimension; }
  static ParameterDimension unpack(uint64_t bits) {
    return {static_cast<uint32_t>(bits >> 32), static_cast<uint32_t>(bits)};
  }
};

/// One field of a kernel's argument block.
struct Field {
  bool isBuffer = false;
  uint32_t source = 0;
  /// Of a scalar.
  ElementType type = ElementType::I64;
  /// Of a buffer.
  Access access = Access::None;

  bool operator==(const Field &) const = default;
};

struct DispatchSite {
  uint32_t kernel = 0;
  std::array<uint32_t, 3> groupCount = {};
  std::array<uint32_t, 3> groupSize = {};
  std::vector<Field> fields;

  bool operator==(const DispatchSite &) const = default;
};

struct CheckSite {
  std::string message;
  std::vector<uint32_t> values;

  bool operator==(const CheckSite &) const = default;
};

struct Bytecode {
  uint32_t scalarRegisters = 0;
  uint32_t bufferRegisters = 0;
  std::vector<HostInstruction> instructions;
  std::vector<DispatchSite> dispatches;
  std::vector<CheckSite> checks;
  /// Up to format 3, the contents of the globals were here. They count as if
  /// they followed `Artifact::globals`.
  std::vector<std::string> globals;

  /// The bytes of `Artifact::hostProgram`.
  std::string encode() const;
  /// Reads and verifies the host program of `artifact`.
  static Result<Bytecode> decode(const Artifact &artifact);
  /// One line for each instruction.
  std::string print() const;

  bool operator==(const Bytecode &) const = default;
};

} // namespace multiramp::host

#endif // MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_PROGRAM_H
