#include "test/Simulator/MatrixUnits.h"

#include "lib/Support/Numbers.h"

#include <cstring>
#include <optional>
#include <vector>

namespace multiramp::sim {

using Position = MatrixInstruction::Position;
using enum MatrixInstruction::Operand;

unsigned MatrixInstruction::countElements(Operand operand) const {
  if (operand == C)
    return m * n / countLanes();
  return family == WMMA ? k : (operand == A ? m : n) * k / countLanes();
}

/// The PTX ISA, "Matrix Fragments for mma.m16n8k16" and "for mma.m16n8k32".
static Position locateInMMA(const MatrixInstruction &instruction,
                            MatrixInstruction::Operand operand, unsigned lane,
                            unsigned i) {
  unsigned group = lane >> 2, inGroup = lane % 4;
  if (operand == C)
    return {i < 2 ? group : group + 8, (inGroup * 2) + (i & 1)};
  unsigned packed = 4 / byteSize(instruction.type);
  unsigned word = i / packed;
  unsigned depth = (inGroup * packed) + (i % packed);
  if (operand == B)
    return {depth + (4 * packed * word), group};
  return {word % 2 == 0 ? group : group + 8, depth + (4 * packed * (word / 2))};
}

/// AMD's CDNA 3 ISA, "General Input and Output Layout". Consecutive lanes hold
/// consecutive rows of A or columns of B and C, and C comes in runs of 4 rows.
static Position locateInMFMA(const MatrixInstruction &instruction,
                             MatrixInstruction::Operand operand, unsigned lane,
                             unsigned i) {
  unsigned across = lane % instruction.n, part = lane / instruction.n;
  unsigned parts = 64 / instruction.n;
  if (operand == C)
    return {(i % 4) + (4 * (part + (parts * (i / 4)))), across};
  unsigned depth = (part * (instruction.k / parts)) + i;
  return operand == A ? Position{across, depth} : Position{depth, across};
}

/// AMD's RDNA 3 ISA, "Wave Matrix Multiply Accumulate". Lanes 16 to 31 repeat A
/// and B, and hold the odd rows of C.
static Position locateInWMMA(MatrixInstruction::Operand operand, unsigned lane,
                             unsigned i) {
  if (operand == C)
    return {(2 * i) + (lane / 16), lane % 16};
  return operand == A ? Position{lane % 16, i} : Position{i, lane % 16};
}

Position MatrixInstruction::locate(Operand operand, unsigned lane,
                                   unsigned i) const {
  return family == MMA    ? locateInMMA(*this, operand, lane, i)
         : family == MFMA ? locateInMFMA(*this, operand, lane, i)
                          : locateInWMMA(operand, lane, i);
}

/// The row-major matrix whose fragments start at `offset` in the registers.
static std::optional<std::vector<double>>
assemble(const MatrixInstruction &instruction,
         MatrixInstruction::Operand operand,
         std::span<std::byte *const> registers, size_t offset) {
  unsigned rows = operand == A ? instruction.m : instruction.k;
  unsigned columns = operand == A ? instruction.k : instruction.n;
  size_t bytes = byteSize(instruction.type);
  std::vector<std::optional<uint16_t>> bits(rows * columns);
  for (unsigned lane = 0; lane < registers.size(); ++lane) {
    for (unsigned i = 0; i < instruction.countElements(operand); ++i) {
      uint16_t element = 0;
      std::memcpy(&element, registers[lane] + offset + (i * bytes), bytes);
      auto [row, column] = instruction.locate(operand, lane, i);
      std::optional<uint16_t> &known = bits[(row * columns) + column];
      if (known.value_or(element) != element)
        return std::nullopt;
      known = element;
    }
  }
  bool isSigned = operand == A ? instruction.isASigned : instruction.isBSigned;
  std::vector<double> matrix;
  matrix.reserve(bits.size());
  for (std::optional<uint16_t> element : bits)
    matrix.push_back(
        isFloat(instruction.type) ? decodeFloat(instruction.type, *element)
        : isSigned ? static_cast<double>(signExtend(instruction.type, *element))
                   : *element);
  return matrix;
}

bool MatrixInstruction::multiply(std::span<std::byte *const> registers) const {
  size_t startOfB = countElements(A) * byteSize(type);
  size_t startOfC = startOfB + (countElements(B) * byteSize(type));
  auto a = assemble(*this, A, registers, 0);
  auto b = assemble(*this, B, registers, startOfB);
  if (!a || !b)
    return false;
  for (unsigned lane = 0; lane < registers.size(); ++lane) {
    for (unsigned i = 0; i < countElements(C); ++i) {
      auto [row, column] = locate(C, lane, i);
      // The vendors state no order or rounding for floats. This rounds once.
      double sum = -0.0;
      for (unsigned depth = 0; depth < k; ++depth)
        sum += (*a)[(row * k) + depth] * (*b)[(depth * n) + column];
      std::byte *place = registers[lane] + startOfC + (4 * i);
      uint32_t word = 0;
      std::memcpy(&word, place, 4);
      word = isFloat(type) ? std::bit_cast<uint32_t>(static_cast<float>(
                                 sum + std::bit_cast<float>(word)))
                           : word + static_cast<int32_t>(sum);
      std::memcpy(place, &word, 4);
    }
  }
  return true;
}

} // namespace multiramp::sim
