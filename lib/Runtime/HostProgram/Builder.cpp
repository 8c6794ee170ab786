#include "lib/Runtime/HostProgram/Builder.h"

#include "lib/Support/Numbers.h"

namespace multiramp::host {

static constexpr ElementType kWord = ElementType::I64;

size_t BytecodeWriter::emit(HostInstruction instruction) {
  program.instructions.push_back(instruction);
  return program.instructions.size() - 1;
}

ScalarRegister BytecodeWriter::emitScalar(Opcode opcode, ElementType type,
                                          std::array<uint32_t, 3> inputs,
                                          uint64_t immediate) {
  ScalarRegister target = variable();
  emit({opcode, type, {target.id, inputs[0], inputs[1], inputs[2]}, immediate});
  return target;
}

PointerRegister BytecodeWriter::emitPointer(Opcode opcode,
                                            std::array<uint32_t, 2> inputs,
                                            uint64_t immediate) {
  PointerRegister target = pointerVariable();
  emit({opcode, kWord, {target.id, inputs[0], inputs[1]}, immediate});
  return target;
}

void BytecodeWriter::jumpHere(size_t jump) {
  program.instructions[jump].immediate = program.instructions.size();
}

ScalarRegister BytecodeWriter::constant(ElementType type, uint64_t bits) {
  return emitScalar(Opcode::Constant, type, {}, truncateBits(type, bits));
}

ScalarRegister BytecodeWriter::index(int64_t value) {
  return constant(ElementType::Index, value);
}

ScalarRegister BytecodeWriter::variable() {
  return {program.scalarRegisters++};
}

void BytecodeWriter::assign(ScalarRegister target, ScalarRegister value) {
  emit({Opcode::Move, kWord, {target.id, value.id}});
}

ScalarRegister BytecodeWriter::binary(BinaryOp op, ElementType type,
                                      ScalarRegister lhs, ScalarRegister rhs) {
  return emitScalar(Opcode::Binary, type, {lhs.id, rhs.id},
                    static_cast<uint64_t>(op));
}

ScalarRegister BytecodeWriter::compare(unsigned relations, ElementType type,
                                       ScalarRegister lhs, ScalarRegister rhs) {
  return emitScalar(Opcode::Compare, type, {lhs.id, rhs.id}, relations);
}

ScalarRegister BytecodeWriter::select(ScalarRegister condition,
                                      ScalarRegister ifTrue,
                                      ScalarRegister ifFalse) {
  return emitScalar(Opcode::Select, kWord,
                    {condition.id, ifTrue.id, ifFalse.id});
}

ScalarRegister BytecodeWriter::convert(ScalarRegister value, ElementType from,
                                       ElementType to, bool isSigned) {
  return emitScalar(isSigned ? Opcode::ConvertSigned : Opcode::ConvertUnsigned,
                    to, {value.id}, static_cast<uint64_t>(from));
}

ScalarRegister BytecodeWriter::scalarParameter(unsigned parameter) {
  return emitScalar(Opcode::Parameter, kWord, {}, parameter);
}

ScalarRegister BytecodeWriter::size(unsigned parameter, unsigned dimension) {
  return emitScalar(Opcode::Size, kWord, {},
                    ParameterDimension{parameter, dimension}.pack());
}

ScalarRegister BytecodeWriter::stride(unsigned parameter, unsigned dimension) {
  return emitScalar(Opcode::Stride, kWord, {},
                    ParameterDimension{parameter, dimension}.pack());
}

ScalarRegister BytecodeWriter::limit(Limit limit) {
  return emitScalar(Opcode::Limit, kWord, {}, static_cast<uint64_t>(limit));
}

void BytecodeWriter::beginIf(ScalarRegister condition) {
  openIfs.push_back(emit({Opcode::JumpUnless, kWord, {condition.id}}));
}

void BytecodeWriter::beginElse() {
  size_t skipElse = emit({Opcode::Jump});
  jumpHere(openIfs.back());
  openIfs.back() = skipElse;
}

void BytecodeWriter::endIf() {
  jumpHere(openIfs.back());
  openIfs.pop_back();
}

void BytecodeWriter::beginLoop() {
  openLoops.push_back({program.instructions.size()});
}

void BytecodeWriter::breakUnless(ScalarRegister condition) {
  openLoops.back().breaks.push_back(
      emit({Opcode::JumpUnless, kWord, {condition.id}}));
}

void BytecodeWriter::endLoop() {
  emit({Opcode::Jump, kWord, {}, openLoops.back().start});
  for (size_t jump : openLoops.back().breaks)
    jumpHere(jump);
  openLoops.pop_back();
}

void BytecodeWriter::check(ScalarRegister condition, std::string message,
                           const std::vector<ScalarRegister> &values) {
  emit({Opcode::Check, kWord, {condition.id}, program.checks.size()});
  program.checks.push_back({std::move(message)});
  for (ScalarRegister value : values)
    program.checks.back().values.push_back(value.id);
}

PointerRegister BytecodeWriter::bufferParameter(unsigned parameter) {
  return emitPointer(Opcode::Buffer, {}, parameter);
}

PointerRegister BytecodeWriter::result(unsigned number) {
  return emitPointer(Opcode::Result, {}, number);
}

PointerRegister
BytecodeWriter::allocateResult(unsigned number,
                               const std::vector<ScalarRegister> &sizes) {
  for (uint32_t k = 0; k < sizes.size(); ++k)
    emit({Opcode::ResultSize,
          kWord,
          {sizes[k].id},
          ParameterDimension{number, k}.pack()});
  return emitPointer(Opcode::AllocateResult, {}, number);
}

PointerRegister BytecodeWriter::global(unsigned number) {
  return emitPointer(Opcode::Global, {}, number);
}

PointerRegister BytecodeWriter::pointerVariable() {
  return {program.bufferRegisters++};
}

void BytecodeWriter::assign(PointerRegister target, PointerRegister value) {
  emit({Opcode::MoveBuffer, kWord, {target.id, value.id}});
}

PointerRegister BytecodeWriter::allocate(ScalarRegister bytes) {
  return emitPointer(Opcode::Allocate, {bytes.id});
}

void BytecodeWriter::free(PointerRegister buffer) {
  emit({Opcode::Free, kWord, {buffer.id}});
}

PointerRegister BytecodeWriter::view(PointerRegister buffer,
                                     ScalarRegister byteOffset) {
  return emitPointer(Opcode::View, {buffer.id, byteOffset.id});
}

ScalarRegister BytecodeWriter::address(PointerRegister buffer) {
  return emitScalar(Opcode::Address, kWord, {buffer.id});
}

ScalarRegister BytecodeWriter::load(PointerRegister buffer, ElementType type) {
  return emitScalar(Opcode::Load, type, {buffer.id});
}

void BytecodeWriter::store(ScalarRegister value, PointerRegister buffer,
                           ElementType type) {
  emit({Opcode::Store, type, {value.id, buffer.id}});
}

void BytecodeWriter::copy(PointerRegister source, PointerRegister destination,
                          ScalarRegister bytes) {
  emit({Opcode::Copy, kWord, {source.id, destination.id, bytes.id}});
}

void BytecodeWriter::dispatch(unsigned kernel,
                              std::array<ScalarRegister, 3> groupCount,
                              std::array<ScalarRegister, 3> groupSize,
                              std::vector<Field> fields) {
  emit({Opcode::Dispatch, kWord, {}, program.dispatches.size()});
  program.dispatches.push_back(
      {kernel,
       {groupCount[0].id, groupCount[1].id, groupCount[2].id},
       {groupSize[0].id, groupSize[1].id, groupSize[2].id},
       std::move(fields)});
}

void BytecodeWriter::enterNest(unsigned nest) {
  emit({Opcode::EnterNest, kWord, {}, nest});
}

Bytecode BytecodeWriter::finish() { return std::move(program); }

} // namespace multiramp::host
