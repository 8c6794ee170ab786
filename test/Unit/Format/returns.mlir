// The source of format-4-returns-*.mra, which were compiled with --profile and
// are never made again. It returns an array between two scalars.
func.func @returns(%x: memref<?xi32>) -> (index, memref<?x2xi32>, i1) {
  %c0 = arith.constant 0 : index
  %true = arith.constant true
  %n = memref.dim %x, %c0 : memref<?xi32>
  %pairs = memref.alloc(%n) : memref<?x2xi32>
  affine.parallel (%i, %j) = (0, 0) to (symbol(%n), 2) {
    %element = affine.load %x[%i] : memref<?xi32>
    affine.store %element, %pairs[%i, %j] : memref<?x2xi32>
  }
  return %n, %pairs, %true : index, memref<?x2xi32>, i1
}
