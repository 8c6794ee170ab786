// A contraction that is no product, with two results and a weight for each pair.
// CASE: rand:19x13 rand:33x13 rand:19x33 zeros:19x33
// CASE: rand:16x0 rand:16x0 rand:16x16 zeros:16x16
func.func @weighted_distances(
    %x: memref<?x?xi32> {llvm.noalias},
    %y: memref<?x?xi32> {llvm.noalias},
    %weights: memref<?x?xi32> {llvm.noalias},
    %out: memref<?x?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %m = memref.dim %x, %c0 : memref<?x?xi32>
  %n = memref.dim %y, %c0 : memref<?x?xi32>
  %p = memref.dim %x, %c1 : memref<?x?xi32>
  scf.parallel (%i, %j) = (%c0, %c0) to (%m, %n) step (%c1, %c1) {
    %r:2 = scf.for %k = %c0 to %p step %c1 iter_args(%s = %zero, %far = %zero) -> (i32, i32) {
      %a = memref.load %x[%i, %k] : memref<?x?xi32>
      %b = memref.load %y[%j, %k] : memref<?x?xi32>
      %weight = memref.load %weights[%i, %j] : memref<?x?xi32>
      %d = arith.subi %a, %b : i32
      %e = arith.muli %d, %weight : i32
      %t = arith.addi %s, %e : i32
      %u = arith.maxsi %far, %d : i32
      scf.yield %t, %u : i32, i32
    }
    %both = arith.subi %r#0, %r#1 : i32
    memref.store %both, %out[%i, %j] : memref<?x?xi32>
  }
  return
}
// LAUNCH: grid
