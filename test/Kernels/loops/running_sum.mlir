// An inclusive scan of integers.
// CASE: rand:203 zeros:203
// CASE: rand:5 zeros:5
func.func @running_sum(%x: memref<?xi32> {llvm.noalias},
                       %out: memref<?xi32> {llvm.noalias}) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi32>
  %zero = arith.constant 0 : i32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i32 {
    %term = memref.load %x[%i] : memref<?xi32>
    %next = arith.addi %sum, %term : i32
    memref.store %next, %out[%i] : memref<?xi32>
    scf.yield %next : i32
  } {mr.vectorize = 16}
  return %total : i32
}
// LAUNCH: grid, grid, one work-item
