// C = A B in f32, past the L3 cache.
// CASE: rand:13x7 rand:7x67 zeros:13x67
// BENCH: rand:2048x2048 rand:2048x2048 zeros:2048x2048
func.func @sgemm_2048(
    %A: memref<?x?xf32> {llvm.noalias},
    %B: memref<?x?xf32> {llvm.noalias},
    %C: memref<?x?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k3 = arith.constant 0.000000000e+00 : f32
  %A_1 = memref.dim %A, %c1 : memref<?x?xf32>
  %C_0 = memref.dim %C, %c0 : memref<?x?xf32>
  %C_1 = memref.dim %C, %c1 : memref<?x?xf32>
  scf.parallel (%i1, %i2) = (%c0, %c0) to (%C_0, %C_1) step (%c1, %c1) {
    %v6 = scf.for %i4 = %c0 to %A_1 step %c1 iter_args(%a5 = %k3) -> (f32) {
      %v7 = memref.load %A[%i1, %i4] : memref<?x?xf32>
      %v8 = memref.load %B[%i4, %i2] : memref<?x?xf32>
      %v9 = arith.mulf %v7, %v8 fastmath<reassoc,contract> : f32
      %v10 = arith.addf %a5, %v9 fastmath<reassoc,contract> : f32
      scf.yield %v10 : f32
    }
    memref.store %v6, %C[%i1, %i2] : memref<?x?xf32>
  }
  return
}
