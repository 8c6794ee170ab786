// Parallel loops that the compiler turns into launches: sums a matrix, and
// subtracts the sum from each element.
func.func @subtract_sum(%start: i32, %matrix: memref<?x?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %matrix, %c0 : memref<?x?xi32>
  %columns = memref.dim %matrix, %c1 : memref<?x?xi32>
  %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%rows, %columns) step (%c1, %c1)
      init (%start) -> i32 {
    %value = memref.load %matrix[%i, %j] : memref<?x?xi32>
    scf.reduce(%value : i32) {
    ^combine(%lhs: i32, %rhs: i32):
      %both = arith.addi %lhs, %rhs : i32
      scf.reduce.return %both : i32
    }
  } {mr.vectorize = 8}
  scf.parallel (%i, %j) = (%c0, %c0) to (%rows, %columns) step (%c1, %c1) {
    %value = memref.load %matrix[%i, %j] : memref<?x?xi32>
    %rest = arith.subi %value, %sum : i32
    memref.store %rest, %matrix[%i, %j] : memref<?x?xi32>
  } {mr.vectorize = 8}
  return %sum : i32
}
