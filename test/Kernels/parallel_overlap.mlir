// Parallel loops give the result of running in order, whatever their arguments
// share. The second keeps its lanes and threads when it is called in place.
// CASE: iota:100 zeros:100 iota:100 zeros:100
// CASE: iota:100 same:0 iota:100 same:2
func.func @parallel_overlap(%x: memref<?xi32>, %y: memref<?xi32>, %u: memref<?xi32>, %v: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i32
  %n = memref.dim %x, %c0 : memref<?xi32>
  affine.parallel (%i) = (1) to (%n) {
    %before = affine.load %x[%i - 1] : memref<?xi32>
    %next = arith.addi %before, %two : i32
    affine.store %next, %y[%i] : memref<?xi32>
  } {mr.vectorize = 8}
  affine.parallel (%i) = (0) to (%n) {
    %old = affine.load %u[%i] : memref<?xi32>
    %new = arith.muli %old, %two : i32
    affine.store %new, %v[%i] : memref<?xi32>
  } {mr.vectorize = 8}
  return
}
// LAUNCH: grid, grid
