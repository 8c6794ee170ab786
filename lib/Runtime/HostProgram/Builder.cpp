#include "lib/Runtime/HostProgram/Builder.h"

#include "lib/Support/Numbers.h"

namespace multiramp::host {

static constexpr ElementType kWord = ElementType::I64;

size_t Builder::emit(Instruction instruction) {
  program.instructions.push_back(instruction);
  return program.instructions.size() - 1;
}

Scalar Builder::emitScalar(Opcode opcode, ElementType type,
                           std::array<uint32_t, 3> inputs, uint64_t immediate) {
  Scalar target = variable();
  emit({opcode, type, {target.id, inputs[0], inputs[1], inputs[2]}, immediate});
  return target;
}

Pointer Builder::emitPointer(Opcode opcode, std::array<uint32_t, 2> inputs,
                             uint64_t immediate) {
  Pointer target = pointerVariable();
  emit({opcode, kWord, {target.id, inputs[0], inputs[1]}, immediate});
  return target;
}

void Builder::jumpHere(size_t jump) {
  program.instructions[jump].immediate = program.instructions.size();
}

Scalar Builder::constant(ElementType type, uint64_t bits) {
  return emitScalar(Opcode::Constant, type, {}, truncateBits(type, bits));
}

Scalar Builder::index(int64_t value) {
  return constant(ElementType::Index, value);
}

Scalar Builder::variable() { return {program.scalarRegisters++}; }

void Builder::assign(Scalar target, Scalar value) {
  emit({Opcode::Move, kWord, {target.id, value.id}});
}

Scalar Builder::binary(BinaryOp op, ElementType type, Scalar lhs, Scalar rhs) {
  return emitScalar(Opcode::Binary, type, {lhs.id, rhs.id},
                    static_cast<uint64_t>(op));
}

Scalar Builder::compare(unsigned relations, ElementType type, Scalar lhs,
                        Scalar rhs) {
  return emitScalar(Opcode::Compare, type, {lhs.id, rhs.id}, relations);
}

Scalar Builder::select(Scalar condition, Scalar ifTrue, Scalar ifFalse) {
  return emitScalar(Opcode::Select, kWord,
                    {condition.id, ifTrue.id, ifFalse.id});
}

Scalar Builder::convert(Scalar value, ElementType from, ElementType to,
                        bool isSigned) {
  return emitScalar(isSigned ? Opcode::ConvertSigned : Opcode::ConvertUnsigned,
                    to, {value.id}, static_cast<uint64_t>(from));
}

Scalar Builder::scalarParameter(unsigned parameter) {
  return emitScalar(Opcode::Parameter, kWord, {}, parameter);
}

Scalar Builder::size(unsigned parameter, unsigned dimension) {
  return emitScalar(Opcode::Size, kWord, {},
                    Dimension{parameter, dimension}.pack());
}

Scalar Builder::stride(unsigned parameter, unsigned dimension) {
  return emitScalar(Opcode::Stride, kWord, {},
                    Dimension{parameter, dimension}.pack());
}

Scalar Builder::limit(Limit limit) {
  return emitScalar(Opcode::Limit, kWord, {}, static_cast<uint64_t>(limit));
}

void Builder::beginIf(Scalar condition) {
  openIfs.push_back(emit({Opcode::JumpUnless, kWord, {condition.id}}));
}

void Builder::beginElse() {
  size_t skipElse = emit({Opcode::Jump});
  jumpHere(openIfs.back());
  openIfs.back() = skipElse;
}

void Builder::endIf() {
  jumpHere(openIfs.back());
  openIfs.pop_back();
}

void Builder::beginLoop() {
  openLoops.push_back({program.instructions.size()});
}

void Builder::breakUnless(Scalar condition) {
  openLoops.back().breaks.push_back(
      emit({Opcode::JumpUnless, kWord, {condition.id}}));
}

void Builder::endLoop() {
  emit({Opcode::Jump, kWord, {}, openLoops.back().start});
  for (size_t jump : openLoops.back().breaks)
    jumpHere(jump);
  openLoops.pop_back();
}

void Builder::check(Scalar condition, std::string message,
                    const std::vector<Scalar> &values) {
  emit({Opcode::Check, kWord, {condition.id}, program.checks.size()});
  program.checks.push_back({std::move(message)});
  for (Scalar value : values)
    program.checks.back().values.push_back(value.id);
}

Pointer Builder::bufferParameter(unsigned parameter) {
  return emitPointer(Opcode::Buffer, {}, parameter);
}

Pointer Builder::result(unsigned number) {
  return emitPointer(Opcode::Result, {}, number);
}

Pointer Builder::global(std::string contents) {
  program.globals.push_back(std::move(contents));
  return emitPointer(Opcode::Global, {}, program.globals.size() - 1);
}

Pointer Builder::pointerVariable() { return {program.bufferRegisters++}; }

void Builder::assign(Pointer target, Pointer value) {
  emit({Opcode::MoveBuffer, kWord, {target.id, value.id}});
}

Pointer Builder::allocate(Scalar bytes) {
  return emitPointer(Opcode::Allocate, {bytes.id});
}

void Builder::free(Pointer buffer) { emit({Opcode::Free, kWord, {buffer.id}}); }

Pointer Builder::view(Pointer buffer, Scalar byteOffset) {
  return emitPointer(Opcode::View, {buffer.id, byteOffset.id});
}

Scalar Builder::address(Pointer buffer) {
  return emitScalar(Opcode::Address, kWord, {buffer.id});
}

Scalar Builder::load(Pointer buffer, ElementType type) {
  return emitScalar(Opcode::Load, type, {buffer.id});
}

void Builder::store(Scalar value, Pointer buffer, ElementType type) {
  emit({Opcode::Store, type, {value.id, buffer.id}});
}

void Builder::copy(Pointer source, Pointer destination, Scalar bytes) {
  emit({Opcode::Copy, kWord, {source.id, destination.id, bytes.id}});
}

void Builder::dispatch(unsigned kernel, std::array<Scalar, 3> groupCount,
                       std::array<Scalar, 3> groupSize,
                       std::vector<Field> fields) {
  emit({Opcode::Dispatch, kWord, {}, program.dispatches.size()});
  program.dispatches.push_back(
      {kernel,
       {groupCount[0].id, groupCount[1].id, groupCount[2].id},
       {groupSize[0].id, groupSize[1].id, groupSize[2].id},
       std::move(fields)});
}

Program Builder::finish() { return std::move(program); }

} // namespace multiramp::host
