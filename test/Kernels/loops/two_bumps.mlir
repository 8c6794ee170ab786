// A counter that advances twice in each iteration.
// CASE: rand:101 zeros:202
func.func @two_bumps(%x: memref<?xf32> {llvm.noalias},
                     %out: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%j = %c0) -> index {
    %element = memref.load %x[%i] : memref<?xf32>
    memref.store %element, %out[%j] : memref<?xf32>
    %k = arith.addi %j, %c1 : index
    memref.store %element, %out[%k] : memref<?xf32>
    %next = arith.addi %k, %c1 : index
    scf.yield %next : index
  } {mr.vectorize = 16}
  return
}
// LAUNCH: grid
