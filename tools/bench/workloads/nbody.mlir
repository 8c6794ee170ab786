// All-pairs accelerations; the rows of P are x, y, z and mass.
// CASE: rand:4x37 zeros:3x37
// BENCH: rand:4x4096 zeros:3x4096
// TOLERANCE: 0.001
func.func @nbody(
    %P: memref<?x?xf32> {llvm.noalias},
    %O: memref<?x?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k2 = arith.constant 0.000000000e+00 : f32
  %c2 = arith.constant 2 : index
  %k24 = arith.constant 1.000000000e-02 : f32
  %c3 = arith.constant 3 : index
  %P_1 = memref.dim %P, %c1 : memref<?x?xf32>
  scf.parallel (%i1) = (%c0) to (%P_1) step (%c1) {
    %v7, %v8, %v9 = scf.for %i3 = %c0 to %P_1 step %c1 iter_args(%a4 = %k2, %a5 = %k2, %a6 = %k2) -> (f32, f32, f32) {
      %v10 = memref.load %P[%c0, %i3] : memref<?x?xf32>
      %v11 = memref.load %P[%c0, %i1] : memref<?x?xf32>
      %v12 = arith.subf %v10, %v11 fastmath<reassoc,contract> : f32
      %v13 = memref.load %P[%c1, %i3] : memref<?x?xf32>
      %v14 = memref.load %P[%c1, %i1] : memref<?x?xf32>
      %v15 = arith.subf %v13, %v14 fastmath<reassoc,contract> : f32
      %v16 = memref.load %P[%c2, %i3] : memref<?x?xf32>
      %v17 = memref.load %P[%c2, %i1] : memref<?x?xf32>
      %v18 = arith.subf %v16, %v17 fastmath<reassoc,contract> : f32
      %v19 = arith.mulf %v12, %v12 fastmath<reassoc,contract> : f32
      %v20 = arith.mulf %v15, %v15 fastmath<reassoc,contract> : f32
      %v21 = arith.addf %v19, %v20 fastmath<reassoc,contract> : f32
      %v22 = arith.mulf %v18, %v18 fastmath<reassoc,contract> : f32
      %v23 = arith.addf %v21, %v22 fastmath<reassoc,contract> : f32
      %v25 = arith.addf %v23, %k24 fastmath<reassoc,contract> : f32
      %v26 = memref.load %P[%c3, %i3] : memref<?x?xf32>
      %v27 = math.sqrt %v25 fastmath<reassoc,contract> : f32
      %v28 = arith.mulf %v25, %v27 fastmath<reassoc,contract> : f32
      %v29 = arith.divf %v26, %v28 fastmath<reassoc,contract> : f32
      %v30 = arith.mulf %v12, %v29 fastmath<reassoc,contract> : f32
      %v31 = arith.addf %a4, %v30 fastmath<reassoc,contract> : f32
      %v32 = arith.mulf %v15, %v29 fastmath<reassoc,contract> : f32
      %v33 = arith.addf %a5, %v32 fastmath<reassoc,contract> : f32
      %v34 = arith.mulf %v18, %v29 fastmath<reassoc,contract> : f32
      %v35 = arith.addf %a6, %v34 fastmath<reassoc,contract> : f32
      scf.yield %v31, %v33, %v35 : f32, f32, f32
    }
    memref.store %v7, %O[%c0, %i1] : memref<?x?xf32>
    memref.store %v8, %O[%c1, %i1] : memref<?x?xf32>
    memref.store %v9, %O[%c2, %i1] : memref<?x?xf32>
  }
  return
}
