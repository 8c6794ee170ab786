// The running sums and maxima of each row.
// CASE: rand:3x1100 zeros:3x1100
// CASE: rand:41x19 zeros:41x19
func.func @row_scans(
    %x: memref<?x?xi32> {llvm.noalias},
    %y: memref<?x?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %h = memref.dim %x, %c0 : memref<?x?xi32>
  %w = memref.dim %x, %c1 : memref<?x?xi32>
  scf.parallel (%i) = (%c0) to (%h) step (%c1) {
    %r:2 = scf.for %j = %c0 to %w step %c1 iter_args(%s = %zero, %m = %zero) -> (i32, i32) {
      %v = memref.load %x[%i, %j] : memref<?x?xi32>
      %t = arith.addi %s, %v : i32
      %u = arith.maxsi %m, %v : i32
      %both = arith.xori %t, %u : i32
      memref.store %both, %y[%i, %j] : memref<?x?xi32>
      scf.yield %t, %u : i32, i32
    }
  }
  return
}
// LAUNCH: grid
