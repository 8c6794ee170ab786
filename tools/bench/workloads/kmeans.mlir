// Squared distances of points to centres, then the nearest centre.
// CASE: rand:37x9 rand:19x9 zeros:37
// BENCH: rand:65536x32 rand:64x32 zeros:65536
func.func @kmeans(
    %X: memref<?x?xf32> {llvm.noalias},
    %C: memref<?x?xf32> {llvm.noalias},
    %O: memref<?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k3 = arith.constant 0.000000000e+00 : f32
  %k13 = arith.constant 3.000000000e+38 : f32
  %k14 = arith.constant 0 : i32
  %X_0 = memref.dim %X, %c0 : memref<?x?xf32>
  %X_1 = memref.dim %X, %c1 : memref<?x?xf32>
  %C_0 = memref.dim %C, %c0 : memref<?x?xf32>
  %T = memref.alloc(%X_0, %C_0) : memref<?x?xf32>
  scf.parallel (%i1, %i2) = (%c0, %c0) to (%X_0, %C_0) step (%c1, %c1) {
    %v6 = scf.for %i4 = %c0 to %X_1 step %c1 iter_args(%a5 = %k3) -> (f32) {
      %v7 = memref.load %X[%i1, %i4] : memref<?x?xf32>
      %v8 = memref.load %C[%i2, %i4] : memref<?x?xf32>
      %v9 = arith.subf %v7, %v8 fastmath<reassoc,contract> : f32
      %v10 = arith.mulf %v9, %v9 fastmath<reassoc,contract> : f32
      %v11 = arith.addf %a5, %v10 fastmath<reassoc,contract> : f32
      scf.yield %v11 : f32
    }
    memref.store %v6, %T[%i1, %i2] : memref<?x?xf32>
  }
  scf.parallel (%i12) = (%c0) to (%X_0) step (%c1) {
    %v18, %v19 = scf.for %i15 = %c0 to %C_0 step %c1 iter_args(%a16 = %k13, %a17 = %k14) -> (f32, i32) {
      %v20 = memref.load %T[%i12, %i15] : memref<?x?xf32>
      %v21 = arith.cmpf olt, %v20, %a16 : f32
      %v22 = arith.select %v21, %v20, %a16 : f32
      %v23 = arith.index_cast %i15 : index to i32
      %v24 = arith.select %v21, %v23, %a17 : i32
      scf.yield %v22, %v24 : f32, i32
    }
    memref.store %v19, %O[%i12] : memref<?xi32>
  }
  memref.dealloc %T : memref<?x?xf32>
  return
}
