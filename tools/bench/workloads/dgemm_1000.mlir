// C = A B in f64.
// CASE: rand:13x7 rand:7x67 zeros:13x67
// BENCH: rand:1000x1000 rand:1000x1000 zeros:1000x1000
func.func @dgemm_1000(
    %A: memref<?x?xf64> {llvm.noalias},
    %B: memref<?x?xf64> {llvm.noalias},
    %C: memref<?x?xf64> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k3 = arith.constant 0.000000000e+00 : f64
  %A_1 = memref.dim %A, %c1 : memref<?x?xf64>
  %C_0 = memref.dim %C, %c0 : memref<?x?xf64>
  %C_1 = memref.dim %C, %c1 : memref<?x?xf64>
  scf.parallel (%i1, %i2) = (%c0, %c0) to (%C_0, %C_1) step (%c1, %c1) {
    %v6 = scf.for %i4 = %c0 to %A_1 step %c1 iter_args(%a5 = %k3) -> (f64) {
      %v7 = memref.load %A[%i1, %i4] : memref<?x?xf64>
      %v8 = memref.load %B[%i4, %i2] : memref<?x?xf64>
      %v9 = arith.mulf %v7, %v8 fastmath<reassoc,contract> : f64
      %v10 = arith.addf %a5, %v9 fastmath<reassoc,contract> : f64
      scf.yield %v10 : f64
    }
    memref.store %v6, %C[%i1, %i2] : memref<?x?xf64>
  }
  return
}
