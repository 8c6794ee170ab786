// if (x[i] > m) m = x[i], with the load repeated in the branch.
// CASE: rand:203
// CASE: rand:1
func.func @largest_by_branch(%x: memref<?xi32> {llvm.noalias}) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi32>
  %first = memref.load %x[%c0] : memref<?xi32>
  %largest = scf.for %i = %c1 to %n step %c1 iter_args(%most = %first) -> i32 {
    %tested = memref.load %x[%i] : memref<?xi32>
    %wins = arith.cmpi sgt, %tested, %most : i32
    %next = scf.if %wins -> i32 {
      %element = memref.load %x[%i] : memref<?xi32>
      scf.yield %element : i32
    } else {
      scf.yield %most : i32
    }
    scf.yield %next : i32
  } {mr.vectorize = 64}
  return %largest : i32
}
// LAUNCH: one work-item, reducing grid
