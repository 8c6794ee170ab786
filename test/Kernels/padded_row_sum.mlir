// A guard that joins two tests of the outer loop with one of the inner loop.
// CASE: 3 9 iota:2x5 zeros:3
// CASE: 5 21 rand:7x19 zeros:5
func.func @padded_row_sum(%n: index, %m: index, %A: memref<?x?xi32>, %out: memref<?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  scf.for %i = %c0 to %n step %c1 {
    %r = scf.for %j = %c0 to %m step %c1 iter_args(%s = %z) -> i32 {
      %h = memref.dim %A, %c0 : memref<?x?xi32>
      %w = memref.dim %A, %c1 : memref<?x?xi32>
      %a = arith.cmpi sge, %i, %c0 : index
      %b = arith.cmpi slt, %i, %h : index
      %c = arith.cmpi slt, %j, %w : index
      %ab = arith.andi %a, %b : i1
      %in = arith.andi %ab, %c : i1
      %v = scf.if %in -> i32 {
        %x = memref.load %A[%i, %j] : memref<?x?xi32>
        scf.yield %x : i32
      } else {
        scf.yield %z : i32
      }
      %t = arith.addi %s, %v : i32
      scf.yield %t : i32
    } {mr.vectorize = 8}
    memref.store %r, %out[%i] : memref<?xi32>
  }
  return
}
// LAUNCH: grid
