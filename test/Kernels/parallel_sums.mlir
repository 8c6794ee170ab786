// Parallel loops whose iterations share accumulations: one cell, one cell under
// a guard, bins of integers and of floats, and columns. Every term is a small
// integer, so that any order gives the same bits.
// CASE: below:4:7 zeros:1 zeros:1 zeros:4 zeros:4 zeros:4
// CASE: below:5:40001 iota:1 iota:1 iota:5 iota:5 iota:4
// CASE: below:3000:5000 zeros:1 zeros:1 zeros:3000 zeros:3000 zeros:4
func.func @parallel_sums(%keys: memref<?xi32>, %total: memref<1xi32>, %odd: memref<1xf32>,
                         %counts: memref<?xi32>, %weights: memref<?xf32>, %columns: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2.0 : f32
  %n = memref.dim %keys, %c0 : memref<?xi32>
  affine.parallel (%i) = (0) to (%n) {
    %key = affine.load %keys[%i] : memref<?xi32>
    %old = affine.load %total[0] : memref<1xi32>
    %new = arith.addi %old, %key : i32
    affine.store %new, %total[0] : memref<1xi32>
  } {mr.vectorize = 8}
  affine.parallel (%i) = (0) to (%n) {
    %key = affine.load %keys[%i] : memref<?xi32>
    %is_odd = arith.trunci %key : i32 to i1
    scf.if %is_odd {
      %old = memref.load %odd[%c0] : memref<1xf32>
      %new = arith.addf %old, %two : f32
      memref.store %new, %odd[%c0] : memref<1xf32>
    }
  }
  affine.parallel (%i) = (0) to (%n) {
    %key = affine.load %keys[%i] : memref<?xi32>
    %bin = arith.index_cast %key : i32 to index
    %old = memref.load %counts[%bin] : memref<?xi32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %counts[%bin] : memref<?xi32>
  } {mr.vectorize = 8}
  affine.parallel (%i) = (0) to (%n) {
    %key = affine.load %keys[%i] : memref<?xi32>
    %bin = arith.index_cast %key : i32 to index
    %old = memref.load %weights[%bin] : memref<?xf32>
    %new = arith.addf %old, %two : f32
    memref.store %new, %weights[%bin] : memref<?xf32>
  }
  affine.parallel (%i, %j) = (0, 0) to (%n, 4) {
    %old = affine.load %columns[%j] : memref<4xf32>
    %new = arith.subf %old, %two : f32
    affine.store %new, %columns[%j] : memref<4xf32>
  }
  return
}
// LAUNCH: reducing grid, one work-item, grid, grid, grid, grid, grid, grid, grid, grid
