#include "lib/Runtime/HostProgram/Specialize.h"

#include "lib/Runtime/HostProgram/Arithmetic.h"

#include <numeric>

namespace multiramp::host {
namespace {

bool isDivision(const HostInstruction &instruction) {
  auto op = static_cast<BinaryOp>(instruction.immediate);
  return instruction.opcode == Opcode::Binary && op >= BinaryOp::DivS &&
         op <= BinaryOp::FloorDivS;
}

/// Whether it only writes its first operand, a scalar, and cannot fail.
bool isPure(const HostInstruction &instruction) {
  return (instruction.opcode <= Opcode::Limit && !isDivision(instruction)) ||
         instruction.opcode == Opcode::Address;
}

bool writesFirstOperand(Opcode opcode) {
  switch (opcode) {
  case Opcode::Constant:
  case Opcode::Move:
  case Opcode::Binary:
  case Opcode::Compare:
  case Opcode::Select:
  case Opcode::ConvertSigned:
  case Opcode::ConvertUnsigned:
  case Opcode::Parameter:
  case Opcode::Size:
  case Opcode::Stride:
  case Opcode::Limit:
  case Opcode::Buffer:
  case Opcode::Result:
  case Opcode::Global:
  case Opcode::MoveBuffer:
  case Opcode::Allocate:
  case Opcode::Free:
  case Opcode::View:
  case Opcode::Address:
  case Opcode::Load:
  case Opcode::AllocateResult:
    return true;
  case Opcode::Jump:
  case Opcode::JumpUnless:
  case Opcode::Check:
  case Opcode::Store:
  case Opcode::Copy:
  case Opcode::Dispatch:
  case Opcode::ResultSize:
  case Opcode::EnterNest:
    break;
  }
  return false;
}

/// One file of registers.
struct RegisterFacts {
  explicit RegisterFacts(size_t count) : writes(count), replacement(count) {
    std::iota(replacement.begin(), replacement.end(), 0);
  }

  std::vector<uint32_t> writes;
  /// The register to read in place of each.
  std::vector<uint32_t> replacement;
};

class Specializer {
public:
  Specializer(Bytecode &program, const DeviceLimits &limits)
      : program(program), limits(limits), scalars(program.scalarRegisters),
        buffers(program.bufferRegisters), values(program.scalarRegisters),
        isConstant(program.scalarRegisters), isLasting(program.bufferRegisters),
        isFreed(program.bufferRegisters),
        isRemoved(program.instructions.size()) {}

  std::vector<uint64_t> run() {
    countWrites();
    for (size_t n = 0; n < isRemoved.size(); ++n) {
      HostInstruction &instruction = program.instructions[n];
      if (instruction.opcode == Opcode::Free) {
        uint32_t buffer = instruction.operands[0];
        isRemoved[n] = buffers.replacement[buffer] != buffer;
        continue;
      }
      forEachRead(instruction, [&](uint32_t &id, bool isBuffer) {
        id = (isBuffer ? buffers : scalars).replacement[id];
      });
      isRemoved[n] = foldScalar(instruction) || foldView(instruction);
    }
    removeUnused();
    compact();
    return std::move(values);
  }

private:
  template <typename Visit>
  void forEachRead(HostInstruction &instruction, const Visit &visit) {
    std::string_view kinds = getOperandKinds(instruction.opcode);
    for (size_t k = writesFirstOperand(instruction.opcode); k < kinds.size();
         ++k)
      visit(instruction.operands[k], kinds[k] == 'b');
    if (instruction.opcode == Opcode::Check)
      for (uint32_t &id : program.checks[instruction.immediate].values)
        visit(id, false);
    if (instruction.opcode != Opcode::Dispatch)
      return;
    DispatchSite &site = program.dispatches[instruction.immediate];
    for (size_t axis = 0; axis < 3; ++axis) {
      visit(site.groupCount[axis], false);
      visit(site.groupSize[axis], false);
    }
    for (Field &field : site.fields)
      visit(field.source, field.isBuffer);
  }

  void countWrites() {
    for (const HostInstruction &instruction : program.instructions) {
      uint32_t target = instruction.operands[0];
      if (instruction.opcode == Opcode::Free)
        isFreed[target] = true;
      else if (writesFirstOperand(instruction.opcode))
        // A move makes its target a variable, which may be read before it.
        (getOperandKinds(instruction.opcode)[0] == 'b' ? buffers : scalars)
            .writes[target] += instruction.opcode == Opcode::Move ? 2 : 1;
    }
  }

  bool holds(uint32_t id, uint64_t value) const {
    return isConstant[id] && values[id] == value;
  }

  std::optional<uint64_t>
  findConstant(const HostInstruction &instruction) const {
    auto [a, b, c, d] = instruction.operands;
    uint64_t n = instruction.immediate, result = 0;
    if (instruction.opcode == Opcode::Constant)
      return n;
    if (instruction.opcode == Opcode::Limit)
      return getLimit(limits, static_cast<Limit>(n));
    // Floats depend on the mode that a call sets.
    if (instruction.opcode == Opcode::Binary && !isFloat(instruction.type) &&
        isConstant[b] && isConstant[c] &&
        evaluate(static_cast<BinaryOp>(n), instruction.type, values[b],
                 values[c], result))
      return result;
    return std::nullopt;
  }

  /// The operand that is the result of `instruction`, if one is.
  std::optional<uint32_t> findCopied(const HostInstruction &instruction) const {
    auto op = static_cast<BinaryOp>(instruction.immediate);
    if (instruction.opcode != Opcode::Binary ||
        instruction.type != ElementType::Index ||
        (op != BinaryOp::Add && op != BinaryOp::Mul))
      return std::nullopt;
    auto [a, b, c, d] = instruction.operands;
    uint64_t identity = op == BinaryOp::Mul ? 1 : 0;
    if (holds(b, identity))
      std::swap(b, c);
    if (!holds(c, identity) || scalars.writes[b] != 1)
      return std::nullopt;
    return b;
  }

  bool foldScalar(const HostInstruction &instruction) {
    uint32_t target = instruction.operands[0];
    if (instruction.opcode > Opcode::Limit || scalars.writes[target] != 1)
      return false;
    if (std::optional<uint64_t> constant = findConstant(instruction)) {
      values[target] = *constant;
      isConstant[target] = true;
      return true;
    }
    std::optional<uint32_t> copied = findCopied(instruction);
    if (copied)
      scalars.replacement[target] = *copied;
    return copied.has_value();
  }

  /// A view at the start of an argument is that argument.
  bool foldView(const HostInstruction &instruction) {
    auto [target, source, offset, unused] = instruction.operands;
    if (instruction.opcode == Opcode::Buffer ||
        instruction.opcode == Opcode::Global)
      isLasting[target] = buffers.writes[target] == 1 && !isFreed[target];
    if (instruction.opcode != Opcode::View || buffers.writes[target] != 1 ||
        !isLasting[source] || !holds(offset, 0))
      return false;
    buffers.replacement[target] = source;
    return true;
  }

  void removeUnused() {
    std::vector<uint32_t> reads(program.scalarRegisters);
    auto countReads = [&](size_t n, int step) {
      forEachRead(program.instructions[n], [&](uint32_t id, bool isBuffer) {
        if (!isBuffer)
          reads[id] += step;
      });
    };
    for (size_t n = 0; n < isRemoved.size(); ++n)
      if (!isRemoved[n])
        countReads(n, 1);
    for (size_t n = isRemoved.size(); n-- > 0;) {
      const HostInstruction &instruction = program.instructions[n];
      if (isRemoved[n] || !isPure(instruction) ||
          reads[instruction.operands[0]] != 0)
        continue;
      isRemoved[n] = true;
      countReads(n, -1);
    }
  }

  void compact() {
    std::vector<HostInstruction> kept;
    std::vector<size_t> positions;
    for (size_t n = 0; n < isRemoved.size(); ++n) {
      positions.push_back(kept.size());
      if (!isRemoved[n])
        kept.push_back(program.instructions[n]);
    }
    positions.push_back(kept.size());
    for (HostInstruction &instruction : kept)
      if (instruction.opcode == Opcode::Jump ||
          instruction.opcode == Opcode::JumpUnless)
        instruction.immediate = positions[instruction.immediate];
    program.instructions = std::move(kept);
  }

  Bytecode &program;
  const DeviceLimits &limits;
  RegisterFacts scalars, buffers;
  std::vector<uint64_t> values;
  std::vector<bool> isConstant;
  /// For each buffer register: it holds one argument until the call ends.
  std::vector<bool> isLasting;
  std::vector<bool> isFreed;
  /// For each instruction.
  std::vector<bool> isRemoved;
};

} // namespace

int64_t getLimit(const DeviceLimits &limits, Limit limit) {
  const int64_t values[] = {
      limits.maxGroupCount.x, limits.maxGroupCount.y, limits.maxGroupCount.z,
      limits.maxGroupSize.x,  limits.maxGroupSize.y,  limits.maxGroupSize.z,
      limits.maxGroupItems,   limits.subgroupWidth,   limits.maxLoopIterations};
  return values[static_cast<size_t>(limit)];
}

std::vector<uint64_t> specialize(Bytecode &program,
                                 const DeviceLimits &limits) {
  return Specializer(program, limits).run();
}

} // namespace multiramp::host
