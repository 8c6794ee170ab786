// y = A x for A in CSR.
// CASE: below:50:14 below:37:50 rand:50 rand:37 zeros:13
// BENCH: offsets:8388608:524289 diagonal:524288:8388608 rand:8388608 rand:524288 zeros:524288
func.func @spmv(
    %R: memref<?xi32> {llvm.noalias},
    %C: memref<?xi32> {llvm.noalias},
    %A: memref<?xf32> {llvm.noalias},
    %x: memref<?xf32> {llvm.noalias},
    %y: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 0.000000000e+00 : f32
  %y_0 = memref.dim %y, %c0 : memref<?xf32>
  scf.parallel (%i1) = (%c0) to (%y_0) step (%c1) {
    %v2 = memref.load %R[%i1] : memref<?xi32>
    %v3 = arith.index_cast %v2 : i32 to index
    %v4 = arith.addi %i1, %c1 : index
    %v5 = memref.load %R[%v4] : memref<?xi32>
    %v6 = arith.index_cast %v5 : i32 to index
    %v10 = scf.for %i8 = %v3 to %v6 step %c1 iter_args(%a9 = %k7) -> (f32) {
      %v11 = memref.load %A[%i8] : memref<?xf32>
      %v12 = memref.load %C[%i8] : memref<?xi32>
      %v13 = arith.index_cast %v12 : i32 to index
      %v14 = memref.load %x[%v13] : memref<?xf32>
      %v15 = arith.mulf %v11, %v14 fastmath<reassoc,contract> : f32
      %v16 = arith.addf %a9, %v15 fastmath<reassoc,contract> : f32
      scf.yield %v16 : f32
    }
    memref.store %v10, %y[%i1] : memref<?xf32>
  }
  return
}
