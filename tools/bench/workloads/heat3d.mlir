// A seven-point stencil in f64, two sweeps for each step.
// CASE: 2 rand:5x6x21 rand:5x6x21
// BENCH: 5 rand:200x200x200 rand:200x200x200
// TOLERANCE: 1e-09
func.func @heat3d(
    %steps: index,
    %A: memref<?x?x?xf64> {llvm.noalias},
    %B: memref<?x?x?xf64> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k34 = arith.constant 1.250000000e-01 : f64
  %k40 = arith.constant 2.500000000e-01 : f64
  %A_0 = memref.dim %A, %c0 : memref<?x?x?xf64>
  %A_1 = memref.dim %A, %c1 : memref<?x?x?xf64>
  %A_2 = memref.dim %A, %c2 : memref<?x?x?xf64>
  %v1 = arith.subi %A_0, %c2 : index
  %v2 = arith.subi %A_1, %c2 : index
  %v3 = arith.subi %A_2, %c2 : index
  scf.for %i4 = %c0 to %steps step %c1 {
    scf.parallel (%i5, %i6, %i7) = (%c0, %c0, %c0) to (%v1, %v2, %v3) step (%c1, %c1, %c1) {
      %v8 = arith.addi %i6, %c1 : index
      %v9 = arith.addi %i7, %c1 : index
      %v10 = memref.load %A[%i5, %v8, %v9] : memref<?x?x?xf64>
      %v11 = arith.addi %i5, %c2 : index
      %v12 = arith.addi %i6, %c1 : index
      %v13 = arith.addi %i7, %c1 : index
      %v14 = memref.load %A[%v11, %v12, %v13] : memref<?x?x?xf64>
      %v15 = arith.addf %v10, %v14 fastmath<reassoc,contract> : f64
      %v16 = arith.addi %i5, %c1 : index
      %v17 = arith.addi %i7, %c1 : index
      %v18 = memref.load %A[%v16, %i6, %v17] : memref<?x?x?xf64>
      %v19 = arith.addf %v15, %v18 fastmath<reassoc,contract> : f64
      %v20 = arith.addi %i5, %c1 : index
      %v21 = arith.addi %i6, %c2 : index
      %v22 = arith.addi %i7, %c1 : index
      %v23 = memref.load %A[%v20, %v21, %v22] : memref<?x?x?xf64>
      %v24 = arith.addf %v19, %v23 fastmath<reassoc,contract> : f64
      %v25 = arith.addi %i5, %c1 : index
      %v26 = arith.addi %i6, %c1 : index
      %v27 = memref.load %A[%v25, %v26, %i7] : memref<?x?x?xf64>
      %v28 = arith.addf %v24, %v27 fastmath<reassoc,contract> : f64
      %v29 = arith.addi %i5, %c1 : index
      %v30 = arith.addi %i6, %c1 : index
      %v31 = arith.addi %i7, %c2 : index
      %v32 = memref.load %A[%v29, %v30, %v31] : memref<?x?x?xf64>
      %v33 = arith.addf %v28, %v32 fastmath<reassoc,contract> : f64
      %v35 = arith.mulf %v33, %k34 fastmath<reassoc,contract> : f64
      %v36 = arith.addi %i5, %c1 : index
      %v37 = arith.addi %i6, %c1 : index
      %v38 = arith.addi %i7, %c1 : index
      %v39 = memref.load %A[%v36, %v37, %v38] : memref<?x?x?xf64>
      %v41 = arith.mulf %v39, %k40 fastmath<reassoc,contract> : f64
      %v42 = arith.addf %v35, %v41 fastmath<reassoc,contract> : f64
      %v43 = arith.addi %i5, %c1 : index
      %v44 = arith.addi %i6, %c1 : index
      %v45 = arith.addi %i7, %c1 : index
      memref.store %v42, %B[%v43, %v44, %v45] : memref<?x?x?xf64>
    }
    scf.parallel (%i46, %i47, %i48) = (%c0, %c0, %c0) to (%v1, %v2, %v3) step (%c1, %c1, %c1) {
      %v49 = arith.addi %i47, %c1 : index
      %v50 = arith.addi %i48, %c1 : index
      %v51 = memref.load %B[%i46, %v49, %v50] : memref<?x?x?xf64>
      %v52 = arith.addi %i46, %c2 : index
      %v53 = arith.addi %i47, %c1 : index
      %v54 = arith.addi %i48, %c1 : index
      %v55 = memref.load %B[%v52, %v53, %v54] : memref<?x?x?xf64>
      %v56 = arith.addf %v51, %v55 fastmath<reassoc,contract> : f64
      %v57 = arith.addi %i46, %c1 : index
      %v58 = arith.addi %i48, %c1 : index
      %v59 = memref.load %B[%v57, %i47, %v58] : memref<?x?x?xf64>
      %v60 = arith.addf %v56, %v59 fastmath<reassoc,contract> : f64
      %v61 = arith.addi %i46, %c1 : index
      %v62 = arith.addi %i47, %c2 : index
      %v63 = arith.addi %i48, %c1 : index
      %v64 = memref.load %B[%v61, %v62, %v63] : memref<?x?x?xf64>
      %v65 = arith.addf %v60, %v64 fastmath<reassoc,contract> : f64
      %v66 = arith.addi %i46, %c1 : index
      %v67 = arith.addi %i47, %c1 : index
      %v68 = memref.load %B[%v66, %v67, %i48] : memref<?x?x?xf64>
      %v69 = arith.addf %v65, %v68 fastmath<reassoc,contract> : f64
      %v70 = arith.addi %i46, %c1 : index
      %v71 = arith.addi %i47, %c1 : index
      %v72 = arith.addi %i48, %c2 : index
      %v73 = memref.load %B[%v70, %v71, %v72] : memref<?x?x?xf64>
      %v74 = arith.addf %v69, %v73 fastmath<reassoc,contract> : f64
      %v75 = arith.mulf %v74, %k34 fastmath<reassoc,contract> : f64
      %v76 = arith.addi %i46, %c1 : index
      %v77 = arith.addi %i47, %c1 : index
      %v78 = arith.addi %i48, %c1 : index
      %v79 = memref.load %B[%v76, %v77, %v78] : memref<?x?x?xf64>
      %v80 = arith.mulf %v79, %k40 fastmath<reassoc,contract> : f64
      %v81 = arith.addf %v75, %v80 fastmath<reassoc,contract> : f64
      %v82 = arith.addi %i46, %c1 : index
      %v83 = arith.addi %i47, %c1 : index
      %v84 = arith.addi %i48, %c1 : index
      memref.store %v81, %A[%v82, %v83, %v84] : memref<?x?x?xf64>
    }
  }
  return
}
