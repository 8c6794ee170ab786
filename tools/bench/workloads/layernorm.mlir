// Mean, variance and normalization of each row, in three stages.
// CASE: rand:5x67 rand:67 rand:67 zeros:5x67
// BENCH: rand:8192x1024 rand:1024 rand:1024 zeros:8192x1024
// TOLERANCE: 0.0001
func.func @layernorm(
    %X: memref<?x?xf32> {llvm.noalias},
    %g: memref<?xf32> {llvm.noalias},
    %beta: memref<?xf32> {llvm.noalias},
    %O: memref<?x?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k4 = arith.constant 0.000000000e+00 : f32
  %k21 = arith.constant 1.000000000e-05 : f32
  %k24 = arith.constant 1.000000000e+00 : f32
  %X_0 = memref.dim %X, %c0 : memref<?x?xf32>
  %X_1 = memref.dim %X, %c1 : memref<?x?xf32>
  %M = memref.alloc(%X_0) : memref<?xf32>
  %S = memref.alloc(%X_0) : memref<?xf32>
  %v1 = arith.index_cast %X_1 : index to i32
  %v2 = arith.sitofp %v1 : i32 to f32
  scf.parallel (%i3) = (%c0) to (%X_0) step (%c1) {
    %v7 = scf.for %i5 = %c0 to %X_1 step %c1 iter_args(%a6 = %k4) -> (f32) {
      %v8 = memref.load %X[%i3, %i5] : memref<?x?xf32>
      %v9 = arith.addf %a6, %v8 fastmath<reassoc,contract> : f32
      scf.yield %v9 : f32
    }
    %v10 = arith.divf %v7, %v2 fastmath<reassoc,contract> : f32
    memref.store %v10, %M[%i3] : memref<?xf32>
  }
  scf.parallel (%i11) = (%c0) to (%X_0) step (%c1) {
    %v14 = scf.for %i12 = %c0 to %X_1 step %c1 iter_args(%a13 = %k4) -> (f32) {
      %v15 = memref.load %X[%i11, %i12] : memref<?x?xf32>
      %v16 = memref.load %M[%i11] : memref<?xf32>
      %v17 = arith.subf %v15, %v16 fastmath<reassoc,contract> : f32
      %v18 = arith.mulf %v17, %v17 fastmath<reassoc,contract> : f32
      %v19 = arith.addf %a13, %v18 fastmath<reassoc,contract> : f32
      scf.yield %v19 : f32
    }
    %v20 = arith.divf %v14, %v2 fastmath<reassoc,contract> : f32
    %v22 = arith.addf %v20, %k21 fastmath<reassoc,contract> : f32
    %v23 = math.sqrt %v22 fastmath<reassoc,contract> : f32
    %v25 = arith.divf %k24, %v23 fastmath<reassoc,contract> : f32
    memref.store %v25, %S[%i11] : memref<?xf32>
  }
  scf.parallel (%i26, %i27) = (%c0, %c0) to (%X_0, %X_1) step (%c1, %c1) {
    %v28 = memref.load %X[%i26, %i27] : memref<?x?xf32>
    %v29 = memref.load %M[%i26] : memref<?xf32>
    %v30 = arith.subf %v28, %v29 fastmath<reassoc,contract> : f32
    %v31 = memref.load %S[%i26] : memref<?xf32>
    %v32 = arith.mulf %v30, %v31 fastmath<reassoc,contract> : f32
    %v33 = memref.load %g[%i27] : memref<?xf32>
    %v34 = arith.mulf %v32, %v33 fastmath<reassoc,contract> : f32
    %v35 = memref.load %beta[%i27] : memref<?xf32>
    %v36 = arith.addf %v34, %v35 fastmath<reassoc,contract> : f32
    memref.store %v36, %O[%i26, %i27] : memref<?x?xf32>
  }
  memref.dealloc %M : memref<?xf32>
  memref.dealloc %S : memref<?xf32>
  return
}
