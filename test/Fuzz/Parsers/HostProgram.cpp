// Any bytes as a host program, in a form so dense that most programs verify,
// and the interpreter sees sequences that the compiler never writes.

#include "lib/Runtime/HostProgram/Program.h"
#include "test/Fuzz/Parsers/Mock.h"

#include <fuzzer/FuzzedDataProvider.h>

using namespace multiramp;
using host::Opcode;

static host::HostInstruction takeInstruction(FuzzedDataProvider &bytes) {
  auto take = [&](uint8_t last) {
    return bytes.ConsumeIntegralInRange<uint8_t>(0, last);
  };
  host::HostInstruction instruction = {
      static_cast<Opcode>(take(static_cast<uint8_t>(Opcode::EnterNest))),
      static_cast<ElementType>(take(9))};
  uint32_t registers = take(255);
  instruction.operands = {registers & 3, registers >> 2 & 3, registers >> 4 & 3,
                          registers >> 6};
  if (instruction.opcode == Opcode::Constant)
    instruction.immediate = bytes.ConsumeIntegral<uint64_t>();
  else if (instruction.opcode == Opcode::Size ||
           instruction.opcode == Opcode::Stride)
    instruction.immediate = host::ParameterDimension{take(3), take(2)}.pack();
  else if (take(1))
    instruction.immediate = take(63);
  return instruction;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  host::Bytecode program = {
      .scalarRegisters = 4,
      .bufferRegisters = 4,
      .dispatches = {{.groupCount = {0, 1, 1},
                      .groupSize = {2, 1, 1},
                      .fields = {{true, 0, ElementType::I64, Access::Read},
                                 {true, 1, ElementType::I64, Access::Write},
                                 {false, 3, ElementType::I16}}}},
      .checks = {{"{} and {{ and {}{}", {0, 1}}},
      .globals = {"some bytes", ""}};
  for (FuzzedDataProvider bytes(data, size); bytes.remaining_bytes() > 0;)
    program.instructions.push_back(takeInstruction(bytes));

  Parameter reversed =
      Parameter::buffer("z", ElementType::I8, 1, Access::Write);
  reversed.strides = {-2};
  Artifact artifact = {
      .backend = "mock",
      .signature = {{Parameter::buffer("x", ElementType::F32, 2, Access::Read),
                     Parameter::buffer("y", ElementType::I64, 1,
                                       Access::ReadWrite),
                     reversed, Parameter::scalar("n", ElementType::Index)},
                    {ElementType::F64}},
      .kernels = {{.name = "kernel", .argumentBytes = 24}},
      .hostProgram = program.encode()};
  if (artifact.verify())
    fuzz::runOnMock(artifact);
  return 0;
}
