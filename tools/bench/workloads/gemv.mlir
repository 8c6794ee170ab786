// y = A x.
// CASE: rand:13x67 rand:67 zeros:13
// BENCH: rand:4096x4096 rand:4096 zeros:4096
func.func @gemv(
    %A: memref<?x?xf32> {llvm.noalias},
    %x: memref<?xf32> {llvm.noalias},
    %y: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k2 = arith.constant 0.000000000e+00 : f32
  %A_0 = memref.dim %A, %c0 : memref<?x?xf32>
  %A_1 = memref.dim %A, %c1 : memref<?x?xf32>
  scf.parallel (%i1) = (%c0) to (%A_0) step (%c1) {
    %v5 = scf.for %i3 = %c0 to %A_1 step %c1 iter_args(%a4 = %k2) -> (f32) {
      %v6 = memref.load %A[%i1, %i3] : memref<?x?xf32>
      %v7 = memref.load %x[%i3] : memref<?xf32>
      %v8 = arith.mulf %v6, %v7 fastmath<reassoc,contract> : f32
      %v9 = arith.addf %a4, %v8 fastmath<reassoc,contract> : f32
      scf.yield %v9 : f32
    }
    memref.store %v5, %y[%i1] : memref<?xf32>
  }
  return
}
