// A nest that reduces rows and one that uses the results become one launch.
// CASE: rand:5x67 zeros:5x67
// CASE: rand:40x3 zeros:40x3
func.func @fused_rows(
    %x: memref<?x?xi32> {llvm.noalias},
    %y: memref<?x?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %h = memref.dim %x, %c0 : memref<?x?xi32>
  %w = memref.dim %x, %c1 : memref<?x?xi32>
  %sums = memref.alloc(%h) : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%h) step (%c1) {
    %sum = scf.for %j = %c0 to %w step %c1 iter_args(%s = %zero) -> (i32) {
      %v = memref.load %x[%i, %j] : memref<?x?xi32>
      %t = arith.addi %s, %v : i32
      scf.yield %t : i32
    }
    memref.store %sum, %sums[%i] : memref<?xi32>
  }
  scf.parallel (%i, %j) = (%c0, %c0) to (%h, %w) step (%c1, %c1) {
    %v = memref.load %x[%i, %j] : memref<?x?xi32>
    %sum = memref.load %sums[%i] : memref<?xi32>
    %rest = arith.subi %sum, %v : i32
    memref.store %rest, %y[%i, %j] : memref<?x?xi32>
  }
  memref.dealloc %sums : memref<?xi32>
  return
}
// LAUNCH: grid
