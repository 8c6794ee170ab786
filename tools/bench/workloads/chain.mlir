// Five element-wise stages: sqrt(max(1.5 x + y, 0)) x + y.
// CASE: rand:203 rand:203 zeros:203
// BENCH: rand:16777216 rand:16777216 zeros:16777216
// TOLERANCE: 0.0001
func.func @chain(
    %x: memref<?xf32> {llvm.noalias},
    %y: memref<?xf32> {llvm.noalias},
    %O: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k3 = arith.constant 1.500000000e+00 : f32
  %k11 = arith.constant 0.000000000e+00 : f32
  %x_0 = memref.dim %x, %c0 : memref<?xf32>
  %T0 = memref.alloc(%x_0) : memref<?xf32>
  scf.parallel (%i1) = (%c0) to (%x_0) step (%c1) {
    %v2 = memref.load %x[%i1] : memref<?xf32>
    %v4 = arith.mulf %v2, %k3 fastmath<reassoc,contract> : f32
    memref.store %v4, %T0[%i1] : memref<?xf32>
  }
  %T1 = memref.alloc(%x_0) : memref<?xf32>
  scf.parallel (%i5) = (%c0) to (%x_0) step (%c1) {
    %v6 = memref.load %T0[%i5] : memref<?xf32>
    %v7 = memref.load %y[%i5] : memref<?xf32>
    %v8 = arith.addf %v6, %v7 fastmath<reassoc,contract> : f32
    memref.store %v8, %T1[%i5] : memref<?xf32>
  }
  memref.dealloc %T0 : memref<?xf32>
  %T2 = memref.alloc(%x_0) : memref<?xf32>
  scf.parallel (%i9) = (%c0) to (%x_0) step (%c1) {
    %v10 = memref.load %T1[%i9] : memref<?xf32>
    %v12 = arith.maxnumf %v10, %k11 fastmath<reassoc,contract> : f32
    memref.store %v12, %T2[%i9] : memref<?xf32>
  }
  memref.dealloc %T1 : memref<?xf32>
  %T3 = memref.alloc(%x_0) : memref<?xf32>
  scf.parallel (%i13) = (%c0) to (%x_0) step (%c1) {
    %v14 = memref.load %T2[%i13] : memref<?xf32>
    %v15 = math.sqrt %v14 fastmath<reassoc,contract> : f32
    memref.store %v15, %T3[%i13] : memref<?xf32>
  }
  memref.dealloc %T2 : memref<?xf32>
  scf.parallel (%i16) = (%c0) to (%x_0) step (%c1) {
    %v17 = memref.load %T3[%i16] : memref<?xf32>
    %v18 = memref.load %x[%i16] : memref<?xf32>
    %v19 = arith.mulf %v17, %v18 fastmath<reassoc,contract> : f32
    %v20 = memref.load %y[%i16] : memref<?xf32>
    %v21 = arith.addf %v19, %v20 fastmath<reassoc,contract> : f32
    memref.store %v21, %O[%i16] : memref<?xf32>
  }
  memref.dealloc %T3 : memref<?xf32>
  return
}
