// softmax(Q K^T / 8) V for each head, in six stages.
// CASE: rand:2x19x9 rand:2x19x9 rand:2x19x9 zeros:2x19x9
// BENCH: rand:12x512x64 rand:12x512x64 rand:12x512x64 zeros:12x512x64
// TOLERANCE: 0.0001
func.func @attention(
    %Q: memref<?x?x?xf32> {llvm.noalias},
    %K: memref<?x?x?xf32> {llvm.noalias},
    %V: memref<?x?x?xf32> {llvm.noalias},
    %O: memref<?x?x?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k4 = arith.constant 0.000000000e+00 : f32
  %k12 = arith.constant 1.250000000e-01 : f32
  %k16 = arith.constant -3.000000000e+38 : f32
  %Q_0 = memref.dim %Q, %c0 : memref<?x?x?xf32>
  %Q_1 = memref.dim %Q, %c1 : memref<?x?x?xf32>
  %Q_2 = memref.dim %Q, %c2 : memref<?x?x?xf32>
  %S = memref.alloc(%Q_0, %Q_1, %Q_1) : memref<?x?x?xf32>
  %E = memref.alloc(%Q_0, %Q_1, %Q_1) : memref<?x?x?xf32>
  %P = memref.alloc(%Q_0, %Q_1, %Q_1) : memref<?x?x?xf32>
  %M = memref.alloc(%Q_0, %Q_1) : memref<?x?xf32>
  %Z = memref.alloc(%Q_0, %Q_1) : memref<?x?xf32>
  scf.parallel (%i1, %i2, %i3) = (%c0, %c0, %c0) to (%Q_0, %Q_1, %Q_1) step (%c1, %c1, %c1) {
    %v7 = scf.for %i5 = %c0 to %Q_2 step %c1 iter_args(%a6 = %k4) -> (f32) {
      %v8 = memref.load %Q[%i1, %i2, %i5] : memref<?x?x?xf32>
      %v9 = memref.load %K[%i1, %i3, %i5] : memref<?x?x?xf32>
      %v10 = arith.mulf %v8, %v9 fastmath<reassoc,contract> : f32
      %v11 = arith.addf %a6, %v10 fastmath<reassoc,contract> : f32
      scf.yield %v11 : f32
    }
    %v13 = arith.mulf %v7, %k12 fastmath<reassoc,contract> : f32
    memref.store %v13, %S[%i1, %i2, %i3] : memref<?x?x?xf32>
  }
  scf.parallel (%i14, %i15) = (%c0, %c0) to (%Q_0, %Q_1) step (%c1, %c1) {
    %v19 = scf.for %i17 = %c0 to %Q_1 step %c1 iter_args(%a18 = %k16) -> (f32) {
      %v20 = memref.load %S[%i14, %i15, %i17] : memref<?x?x?xf32>
      %v21 = arith.maxnumf %a18, %v20 fastmath<reassoc,contract> : f32
      scf.yield %v21 : f32
    }
    memref.store %v19, %M[%i14, %i15] : memref<?x?xf32>
  }
  scf.parallel (%i22, %i23, %i24) = (%c0, %c0, %c0) to (%Q_0, %Q_1, %Q_1) step (%c1, %c1, %c1) {
    %v25 = memref.load %S[%i22, %i23, %i24] : memref<?x?x?xf32>
    %v26 = memref.load %M[%i22, %i23] : memref<?x?xf32>
    %v27 = arith.subf %v25, %v26 fastmath<reassoc,contract> : f32
    %v28 = math.exp %v27 fastmath<reassoc,contract> : f32
    memref.store %v28, %E[%i22, %i23, %i24] : memref<?x?x?xf32>
  }
  scf.parallel (%i29, %i30) = (%c0, %c0) to (%Q_0, %Q_1) step (%c1, %c1) {
    %v33 = scf.for %i31 = %c0 to %Q_1 step %c1 iter_args(%a32 = %k4) -> (f32) {
      %v34 = memref.load %E[%i29, %i30, %i31] : memref<?x?x?xf32>
      %v35 = arith.addf %a32, %v34 fastmath<reassoc,contract> : f32
      scf.yield %v35 : f32
    }
    memref.store %v33, %Z[%i29, %i30] : memref<?x?xf32>
  }
  scf.parallel (%i36, %i37, %i38) = (%c0, %c0, %c0) to (%Q_0, %Q_1, %Q_1) step (%c1, %c1, %c1) {
    %v39 = memref.load %E[%i36, %i37, %i38] : memref<?x?x?xf32>
    %v40 = memref.load %Z[%i36, %i37] : memref<?x?xf32>
    %v41 = arith.divf %v39, %v40 fastmath<reassoc,contract> : f32
    memref.store %v41, %P[%i36, %i37, %i38] : memref<?x?x?xf32>
  }
  scf.parallel (%i42, %i43, %i44) = (%c0, %c0, %c0) to (%Q_0, %Q_1, %Q_2) step (%c1, %c1, %c1) {
    %v47 = scf.for %i45 = %c0 to %Q_1 step %c1 iter_args(%a46 = %k4) -> (f32) {
      %v48 = memref.load %P[%i42, %i43, %i45] : memref<?x?x?xf32>
      %v49 = memref.load %V[%i42, %i45, %i44] : memref<?x?x?xf32>
      %v50 = arith.mulf %v48, %v49 fastmath<reassoc,contract> : f32
      %v51 = arith.addf %a46, %v50 fastmath<reassoc,contract> : f32
      scf.yield %v51 : f32
    }
    memref.store %v47, %O[%i42, %i43, %i44] : memref<?x?x?xf32>
  }
  memref.dealloc %S : memref<?x?x?xf32>
  memref.dealloc %E : memref<?x?x?xf32>
  memref.dealloc %P : memref<?x?x?xf32>
  memref.dealloc %M : memref<?x?xf32>
  memref.dealloc %Z : memref<?x?xf32>
  return
}
