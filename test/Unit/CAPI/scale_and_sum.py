"""Runs a kernel through the C library, for the tests of how that is loaded."""

import numpy as np
from binding import MultiRampError, Session

# Scales a matrix of any strides in place, and returns the sum of the products.
SOURCE = """
!matrix = memref<?x?xf32, strided<[?, ?]>>
func.func @scale_and_sum(%factor: f32, %m: !matrix) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : !matrix
  %columns = memref.dim %m, %c1 : !matrix
  %sum = affine.parallel (%i, %j) = (0, 0) to (symbol(%rows), symbol(%columns))
      reduce ("addf") -> f32 {
    %x = affine.load %m[%i, %j] : !matrix
    %y = arith.mulf %factor, %x : f32
    affine.store %y, %m[%i, %j] : !matrix
    affine.yield %y : f32
  } {mr.vectorize = 16}
  return %sum : f32
}
"""


def run(session: Session) -> None:
    kernel = session.compile(SOURCE, "scale_and_sum.mlir")
    whole = np.arange(40 * 70, dtype=np.float32).reshape(40, 70)
    expected = whole.copy()
    expected[::-1, 1::2] *= 0.5

    # The odd columns, bottom row first.
    total = np.zeros((), np.float32)
    session.call(kernel, 0.5, whole[::-1, 1::2], results=[total])
    np.testing.assert_array_equal(whole, expected)
    print(f"sum: {total}, and NumPy's: {expected[:, 1::2].sum()}")

    try:
        session.call(kernel, 0.5, np.ones((2, 2)), results=[total])
    except MultiRampError as error:
        print(f"refused: {error}")
