// A 6x64 register tile round a serial reduction; sizes are known only at run time.
// CASE: rand:384x384 rand:384x384 rand:384x384
func.func @sgemm_6x64(
    %A: memref<?x?xf32> {llvm.noalias},
    %B: memref<?x?xf32> {llvm.noalias},
    %C: memref<?x?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %A, %c0 : memref<?x?xf32>
  %p = memref.dim %A, %c1 : memref<?x?xf32>
  %n = memref.dim %B, %c1 : memref<?x?xf32>
  scf.parallel (%j, %i) = (%c0, %c0) to (%n, %m) step (%c1, %c1) {
    scf.for %r = %c0 to %p step %c1 {
      %0 = memref.load %A[%i, %r] : memref<?x?xf32>
      %1 = memref.load %B[%r, %j] : memref<?x?xf32>
      %2 = arith.mulf %0, %1 fastmath<reassoc,contract> : f32
      %3 = memref.load %C[%i, %j] : memref<?x?xf32>
      %4 = arith.addf %3, %2 fastmath<reassoc,contract> : f32
      memref.store %4, %C[%i, %j] : memref<?x?xf32>
    }
  } {mr.vectorize = [64, 6]}
  return
}
