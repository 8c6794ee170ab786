// The matrix instructions: which lane holds which element, and the product.
// The layouts are the vendors' formulas. They share nothing with the compiler's
// tables, so a wrong table there gives a wrong product here.

#ifndef MULTIRAMP_TEST_SIMULATOR_MATRIXUNITS_H
#define MULTIRAMP_TEST_SIMULATOR_MATRIXUNITS_H

#include "multiramp/ElementType.h"

#include <cstdint>
#include <span>

namespace multiramp::sim {

/// D = A B + C, for an `m` by `k` matrix A and a `k` by `n` matrix B. Sums are
/// f32 or i32.
struct MatrixInstruction {
  enum Family : uint8_t {
    /// NVIDIA's `mma.sync`, with `.row.col`.
    MMA,
    /// AMD's CDNA, with one block.
    MFMA,
    /// AMD's RDNA 3, in waves of 32.
    WMMA,
  };
  enum Operand : uint8_t { A, B, C };
  struct Position {
    unsigned row, column;
  };

  unsigned countLanes() const { return family == MFMA ? 64 : 32; }
  /// In each lane.
  unsigned countElements(Operand operand) const;
  /// Where element `i` of a lane's fragment lies in its matrix.
  Position locate(Operand operand, unsigned lane, unsigned i) const;

  /// `registers` points, for each lane, at its fragments of A, B and C, one
  /// after another. D replaces C. False if lanes that must hold the same
  /// elements do not.
  bool multiply(std::span<std::byte *const> registers) const;

  Family family;
  uint8_t m, n, k;
  /// Of A and B: F16, BF16 or I8.
  ElementType type;
  bool isASigned = true, isBSigned = true;
  uint8_t unused = 0;
};

} // namespace multiramp::sim

#endif // MULTIRAMP_TEST_SIMULATOR_MATRIXUNITS_H
