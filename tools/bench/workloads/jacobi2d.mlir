// A five-point stencil in f64, two sweeps for each step.
// CASE: 2 rand:9x37 rand:9x37
// BENCH: 10 rand:2000x2000 rand:2000x2000
// TOLERANCE: 1e-09
func.func @jacobi2d(
    %steps: index,
    %A: memref<?x?xf64> {llvm.noalias},
    %B: memref<?x?xf64> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k23 = arith.constant 2.000000000e-01 : f64
  %A_0 = memref.dim %A, %c0 : memref<?x?xf64>
  %A_1 = memref.dim %A, %c1 : memref<?x?xf64>
  %v1 = arith.subi %A_0, %c2 : index
  %v2 = arith.subi %A_1, %c2 : index
  scf.for %i3 = %c0 to %steps step %c1 {
    scf.parallel (%i4, %i5) = (%c0, %c0) to (%v1, %v2) step (%c1, %c1) {
      %v6 = arith.addi %i4, %c1 : index
      %v7 = arith.addi %i5, %c1 : index
      %v8 = memref.load %A[%v6, %v7] : memref<?x?xf64>
      %v9 = arith.addi %i4, %c1 : index
      %v10 = memref.load %A[%v9, %i5] : memref<?x?xf64>
      %v11 = arith.addf %v8, %v10 fastmath<reassoc,contract> : f64
      %v12 = arith.addi %i4, %c1 : index
      %v13 = arith.addi %i5, %c2 : index
      %v14 = memref.load %A[%v12, %v13] : memref<?x?xf64>
      %v15 = arith.addf %v11, %v14 fastmath<reassoc,contract> : f64
      %v16 = arith.addi %i5, %c1 : index
      %v17 = memref.load %A[%i4, %v16] : memref<?x?xf64>
      %v18 = arith.addf %v15, %v17 fastmath<reassoc,contract> : f64
      %v19 = arith.addi %i4, %c2 : index
      %v20 = arith.addi %i5, %c1 : index
      %v21 = memref.load %A[%v19, %v20] : memref<?x?xf64>
      %v22 = arith.addf %v18, %v21 fastmath<reassoc,contract> : f64
      %v24 = arith.mulf %v22, %k23 fastmath<reassoc,contract> : f64
      %v25 = arith.addi %i4, %c1 : index
      %v26 = arith.addi %i5, %c1 : index
      memref.store %v24, %B[%v25, %v26] : memref<?x?xf64>
    }
    scf.parallel (%i27, %i28) = (%c0, %c0) to (%v1, %v2) step (%c1, %c1) {
      %v29 = arith.addi %i27, %c1 : index
      %v30 = arith.addi %i28, %c1 : index
      %v31 = memref.load %B[%v29, %v30] : memref<?x?xf64>
      %v32 = arith.addi %i27, %c1 : index
      %v33 = memref.load %B[%v32, %i28] : memref<?x?xf64>
      %v34 = arith.addf %v31, %v33 fastmath<reassoc,contract> : f64
      %v35 = arith.addi %i27, %c1 : index
      %v36 = arith.addi %i28, %c2 : index
      %v37 = memref.load %B[%v35, %v36] : memref<?x?xf64>
      %v38 = arith.addf %v34, %v37 fastmath<reassoc,contract> : f64
      %v39 = arith.addi %i28, %c1 : index
      %v40 = memref.load %B[%i27, %v39] : memref<?x?xf64>
      %v41 = arith.addf %v38, %v40 fastmath<reassoc,contract> : f64
      %v42 = arith.addi %i27, %c2 : index
      %v43 = arith.addi %i28, %c1 : index
      %v44 = memref.load %B[%v42, %v43] : memref<?x?xf64>
      %v45 = arith.addf %v41, %v44 fastmath<reassoc,contract> : f64
      %v46 = arith.mulf %v45, %k23 fastmath<reassoc,contract> : f64
      %v47 = arith.addi %i27, %c1 : index
      %v48 = arith.addi %i28, %c1 : index
      memref.store %v46, %A[%v47, %v48] : memref<?x?xf64>
    }
  }
  return
}
