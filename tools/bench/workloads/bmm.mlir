// 4096 products of 16x16 matrices.
// CASE: rand:3x5x7 rand:3x7x19 zeros:3x5x19
// BENCH: rand:4096x16x16 rand:4096x16x16 zeros:4096x16x16
func.func @bmm(
    %A: memref<?x?x?xf32> {llvm.noalias},
    %B: memref<?x?x?xf32> {llvm.noalias},
    %C: memref<?x?x?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k4 = arith.constant 0.000000000e+00 : f32
  %A_2 = memref.dim %A, %c2 : memref<?x?x?xf32>
  %C_0 = memref.dim %C, %c0 : memref<?x?x?xf32>
  %C_1 = memref.dim %C, %c1 : memref<?x?x?xf32>
  %C_2 = memref.dim %C, %c2 : memref<?x?x?xf32>
  scf.parallel (%i1, %i2, %i3) = (%c0, %c0, %c0) to (%C_0, %C_1, %C_2) step (%c1, %c1, %c1) {
    %v7 = scf.for %i5 = %c0 to %A_2 step %c1 iter_args(%a6 = %k4) -> (f32) {
      %v8 = memref.load %A[%i1, %i2, %i5] : memref<?x?x?xf32>
      %v9 = memref.load %B[%i1, %i5, %i3] : memref<?x?x?xf32>
      %v10 = arith.mulf %v8, %v9 fastmath<reassoc,contract> : f32
      %v11 = arith.addf %a6, %v10 fastmath<reassoc,contract> : f32
      scf.yield %v11 : f32
    }
    memref.store %v7, %C[%i1, %i2, %i3] : memref<?x?x?xf32>
  }
  return
}
