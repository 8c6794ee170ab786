// The encoding of host programs, their verifier and their printer.

#include "lib/Runtime/HostProgram/Program.h"

#include "lib/Runtime/Artifact/ArgumentBlock.h"
#include "lib/Support/Archive.h"
#include "lib/Support/Errors.h"
#include "lib/Support/Numbers.h"

#include <algorithm>

namespace multiramp {

template <>
struct Fields<host::HostInstruction> {
  static void visit(auto &archive, auto &i) {
    archive(i.opcode, i.type, i.operands, i.immediate);
  }
};

template <>
struct Fields<host::Field> {
  static void visit(auto &archive, auto &f) {
    archive(f.isBuffer, f.source, f.type, f.access);
  }
};

template <>
struct Fields<host::DispatchSite> {
  static void visit(auto &archive, auto &d) {
    archive(d.kernel, d.groupCount, d.groupSize, d.fields);
  }
};

template <>
struct Fields<host::CheckSite> {
  static void visit(auto &archive, auto &c) { archive(c.message, c.values); }
};

template <>
struct Fields<host::Bytecode> {
  static void visit(auto &archive, auto &p) {
    archive(p.scalarRegisters, p.bufferRegisters, p.instructions, p.dispatches,
            p.checks, p.globals);
  }
};

namespace host {
namespace {

struct OpcodeInfo {
  std::string_view name;
  std::string_view operands;
  bool isTyped = false;
};

constexpr OpcodeInfo kOpcodes[] = {
    {"constant", "s", true},
    {"move", "ss"},
    {"binary", "sss", true},
    {"compare", "sss", true},
    {"select", "ssss"},
    {"convert_signed", "ss", true},
    {"convert_unsigned", "ss", true},
    {"parameter", "s"},
    {"size", "s"},
    {"stride", "s"},
    {"limit", "s"},
    {"jump", ""},
    {"jump_unless", "s"},
    {"check", "s"},
    {"buffer", "b"},
    {"result", "b"},
    {"global", "b"},
    {"move_buffer", "bb"},
    {"allocate", "bs"},
    {"free", "b"},
    {"view", "bbs"},
    {"address", "sb"},
    {"load", "sb", true},
    {"store", "sb", true},
    {"copy", "bbs"},
    {"dispatch", ""},
    {"result_size", "s"},
    {"allocate_result", "b"},
    {"enter_nest", ""},
};
static_assert(std::size(kOpcodes) ==
              static_cast<size_t>(Opcode::EnterNest) + 1);

const OpcodeInfo &getInfo(Opcode opcode) {
  return kOpcodes[static_cast<size_t>(opcode)];
}

/// Establishes all that the interpreter takes for granted.
struct Verifier {
  /// Bounds the memory that a run of a small, hostile program can claim.
  static constexpr uint32_t kMaxRegisters = 1 << 20;

  bool isRegister(bool isBuffer, uint32_t id) const {
    return id < (isBuffer ? program.bufferRegisters : program.scalarRegisters);
  }

  bool areScalars(std::span<const uint32_t> ids) const {
    return std::ranges::all_of(
        ids, [&](uint32_t id) { return isRegister(false, id); });
  }

  bool hasValidImmediate(const HostInstruction &instruction) const {
    uint64_t n = instruction.immediate;
    const Signature &signature = artifact.signature;
    const std::vector<Parameter> &parameters = signature.parameters;
    switch (instruction.opcode) {
    case Opcode::Constant:
      return n == truncateBits(instruction.type, n);
    case Opcode::Binary:
      return n <= static_cast<uint64_t>(BinaryOp::MaxNumF) &&
             isFloat(instruction.type) ==
                 (static_cast<BinaryOp>(n) >= BinaryOp::AddF);
    case Opcode::Compare:
      return n < 2 * AsUnsigned;
    case Opcode::ConvertSigned:
    case Opcode::ConvertUnsigned:
      return n <= UINT8_MAX && isValid(static_cast<ElementType>(n));
    case Opcode::Parameter:
      return n < parameters.size() && !parameters[n].isBuffer;
    case Opcode::Buffer:
      return n < parameters.size() && parameters[n].isBuffer;
    case Opcode::Size:
    case Opcode::Stride: {
      auto [parameter, dimension] = ParameterDimension::unpack(n);
      return parameter < parameters.size() &&
             dimension < parameters[parameter].sizes.size();
    }
    case Opcode::Limit:
      return n <= static_cast<uint64_t>(Limit::MaxLoopIterations);
    case Opcode::Jump:
    case Opcode::JumpUnless:
      return n <= program.instructions.size();
    case Opcode::Check:
      return n < program.checks.size();
    case Opcode::Result:
      return n < signature.results.size() && !signature.isArrayResult(n);
    case Opcode::ResultSize: {
      auto [result, dimension] = ParameterDimension::unpack(n);
      return signature.isArrayResult(result) &&
             dimension < signature.resultSizes[result]->size();
    }
    case Opcode::AllocateResult:
      return signature.isArrayResult(n);
    case Opcode::EnterNest:
      return n < artifact.profiledNests.size();
    case Opcode::Global:
      return n < artifact.globals.size() + program.globals.size();
    case Opcode::Dispatch:
      return n < program.dispatches.size();
    default:
      return n == 0;
    }
  }

  bool isWellFormed(const HostInstruction &instruction) const {
    if (static_cast<size_t>(instruction.opcode) >= std::size(kOpcodes) ||
        !isValid(instruction.type))
      return false;
    std::string_view kinds = getInfo(instruction.opcode).operands;
    for (size_t k = 0; k < kinds.size(); ++k)
      if (!isRegister(kinds[k] == 'b', instruction.operands[k]))
        return false;
    return hasValidImmediate(instruction);
  }

  Result<void> verify(const DispatchSite &site) const {
    if (site.kernel >= artifact.kernels.size() ||
        !areScalars(site.groupCount) || !areScalars(site.groupSize))
      return makeError("the host program has a malformed dispatch");
    ArgumentBlock block;
    for (const Field &field : site.fields) {
      if (!isRegister(field.isBuffer, field.source) || !isValid(field.type) ||
          field.access > Access::ReadWrite)
        return makeError("the host program has a malformed kernel argument");
      block.add(field.isBuffer ? ElementType::I64 : field.type, 0);
    }
    const GridKernel &kernel = artifact.kernels[site.kernel];
    if (!block.suits(kernel))
      return makeError("kernel '{}' takes {} bytes, but the host program "
                       "passes {}",
                       kernel.name, kernel.argumentBytes, block.getEnd());
    return {};
  }

  Result<void> verify() const {
    if (std::max(program.scalarRegisters, program.bufferRegisters) >
        kMaxRegisters)
      return makeError("the host program has more than {} registers",
                       kMaxRegisters);
    for (size_t n = 0; n < program.instructions.size(); ++n)
      if (!isWellFormed(program.instructions[n]))
        return makeError("instruction {} of the host program is malformed", n);
    for (const DispatchSite &site : program.dispatches)
      MULTIRAMP_TRY(verify(site));
    for (const CheckSite &site : program.checks)
      if (!areScalars(site.values))
        return makeError("the host program has a malformed check");
    return {};
  }

  const Bytecode &program;
  const Artifact &artifact;
};

std::string printDispatch(const DispatchSite &site) {
  constexpr std::string_view accesses[] = {"none", "read", "write", "update"};
  std::string text = fmt::format(
      " kernel {} groups(s{} s{} s{}) size(s{} s{} s{})", site.kernel,
      site.groupCount[0], site.groupCount[1], site.groupCount[2],
      site.groupSize[0], site.groupSize[1], site.groupSize[2]);
  for (const Field &field : site.fields)
    text += field.isBuffer
                ? fmt::format(" b{}:{}", field.source,
                              accesses[static_cast<size_t>(field.access)])
                : fmt::format(" s{}:{}", field.source, toString(field.type));
  return text;
}

std::string printImmediate(const Bytecode &program,
                           const HostInstruction &instruction) {
  uint64_t n = instruction.immediate;
  switch (instruction.opcode) {
  case Opcode::Dispatch:
    return printDispatch(program.dispatches[n]);
  case Opcode::Check:
    return fmt::format(" \"{}\"", program.checks[n].message);
  case Opcode::Size:
  case Opcode::Stride:
  case Opcode::ResultSize:
    return fmt::format(" #{}[{}]", ParameterDimension::unpack(n).parameter,
                       ParameterDimension::unpack(n).dimension);
  default:
    return fmt::format(" #{}", static_cast<int64_t>(n));
  }
}

} // namespace

std::string_view getOperandKinds(Opcode opcode) {
  return getInfo(opcode).operands;
}

std::string Bytecode::encode() const {
  ArchiveWriter writer;
  writer(*this);
  return writer.take();
}

Result<Bytecode> Bytecode::decode(const Artifact &artifact) {
  Bytecode program;
  ArchiveReader reader(artifact.hostProgram);
  reader(program);
  if (!reader.isComplete())
    return makeError("the host program is malformed");
  MULTIRAMP_TRY(Verifier{program, artifact}.verify());
  return program;
}

std::string Bytecode::print() const {
  std::string text;
  for (size_t n = 0; n < instructions.size(); ++n) {
    const HostInstruction &instruction = instructions[n];
    const OpcodeInfo &info = getInfo(instruction.opcode);
    text += fmt::format("{:4}: {}", n, info.name);
    if (info.isTyped)
      text += fmt::format(".{}", toString(instruction.type));
    for (size_t k = 0; k < info.operands.size(); ++k)
      text += fmt::format(" {}{}", info.operands[k], instruction.operands[k]);
    text += printImmediate(*this, instruction) + '\n';
  }
  return text;
}

} // namespace host
} // namespace multiramp
