// All three loops vectorized: 4,096 lanes.
// CASE: rand:384x384 rand:384x384 rand:384x384
func.func @sgemm_16x16x16(
    %A: memref<384x384xf32> {llvm.noalias},
    %B: memref<384x384xf32> {llvm.noalias},
    %C: memref<384x384xf32> {llvm.noalias}) {
  %c384 = arith.constant 384 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%j, %i) = (%c0, %c0) to (%c384, %c384) step (%c1, %c1) {
    scf.for %r = %c0 to %c384 step %c1 {
      %0 = memref.load %A[%i, %r] : memref<384x384xf32>
      %1 = memref.load %B[%r, %j] : memref<384x384xf32>
      %2 = arith.mulf %0, %1 fastmath<reassoc,contract> : f32
      %3 = memref.load %C[%i, %j] : memref<384x384xf32>
      %4 = arith.addf %3, %2 fastmath<reassoc,contract> : f32
      memref.store %4, %C[%i, %j] : memref<384x384xf32>
    } {mr.vectorize = 16}
  } {mr.vectorize = [16, 16]}
  return
}
