// Harris corner response of a grey image, in nine stages.
// CASE: rand:11x41 zeros:7x37
// BENCH: rand:1540x2564 zeros:1536x2560
// TOLERANCE: 0.0001
func.func @harris(
    %I: memref<?x?xf32> {llvm.noalias},
    %O: memref<?x?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k15 = arith.constant 2.000000000e+00 : f32
  %k25 = arith.constant 1.250000000e-01 : f32
  %k167 = arith.constant 4.000000000e-02 : f32
  %O_0 = memref.dim %O, %c0 : memref<?x?xf32>
  %O_1 = memref.dim %O, %c1 : memref<?x?xf32>
  %v1 = arith.addi %O_0, %c2 : index
  %v2 = arith.addi %O_1, %c2 : index
  %Gx = memref.alloc(%v1, %v2) : memref<?x?xf32>
  scf.parallel (%i3, %i4) = (%c0, %c0) to (%v1, %v2) step (%c1, %c1) {
    %v5 = arith.addi %i4, %c2 : index
    %v6 = memref.load %I[%i3, %v5] : memref<?x?xf32>
    %v7 = memref.load %I[%i3, %i4] : memref<?x?xf32>
    %v8 = arith.subf %v6, %v7 fastmath<reassoc,contract> : f32
    %v9 = arith.addi %i3, %c1 : index
    %v10 = arith.addi %i4, %c2 : index
    %v11 = memref.load %I[%v9, %v10] : memref<?x?xf32>
    %v12 = arith.addi %i3, %c1 : index
    %v13 = memref.load %I[%v12, %i4] : memref<?x?xf32>
    %v14 = arith.subf %v11, %v13 fastmath<reassoc,contract> : f32
    %v16 = arith.mulf %v14, %k15 fastmath<reassoc,contract> : f32
    %v17 = arith.addf %v8, %v16 fastmath<reassoc,contract> : f32
    %v18 = arith.addi %i3, %c2 : index
    %v19 = arith.addi %i4, %c2 : index
    %v20 = memref.load %I[%v18, %v19] : memref<?x?xf32>
    %v21 = arith.addf %v17, %v20 fastmath<reassoc,contract> : f32
    %v22 = arith.addi %i3, %c2 : index
    %v23 = memref.load %I[%v22, %i4] : memref<?x?xf32>
    %v24 = arith.subf %v21, %v23 fastmath<reassoc,contract> : f32
    %v26 = arith.mulf %v24, %k25 fastmath<reassoc,contract> : f32
    memref.store %v26, %Gx[%i3, %i4] : memref<?x?xf32>
  }
  %Gy = memref.alloc(%v1, %v2) : memref<?x?xf32>
  scf.parallel (%i27, %i28) = (%c0, %c0) to (%v1, %v2) step (%c1, %c1) {
    %v29 = arith.addi %i27, %c2 : index
    %v30 = memref.load %I[%v29, %i28] : memref<?x?xf32>
    %v31 = memref.load %I[%i27, %i28] : memref<?x?xf32>
    %v32 = arith.subf %v30, %v31 fastmath<reassoc,contract> : f32
    %v33 = arith.addi %i27, %c2 : index
    %v34 = arith.addi %i28, %c1 : index
    %v35 = memref.load %I[%v33, %v34] : memref<?x?xf32>
    %v36 = arith.addi %i28, %c1 : index
    %v37 = memref.load %I[%i27, %v36] : memref<?x?xf32>
    %v38 = arith.subf %v35, %v37 fastmath<reassoc,contract> : f32
    %v39 = arith.mulf %v38, %k15 fastmath<reassoc,contract> : f32
    %v40 = arith.addf %v32, %v39 fastmath<reassoc,contract> : f32
    %v41 = arith.addi %i27, %c2 : index
    %v42 = arith.addi %i28, %c2 : index
    %v43 = memref.load %I[%v41, %v42] : memref<?x?xf32>
    %v44 = arith.addf %v40, %v43 fastmath<reassoc,contract> : f32
    %v45 = arith.addi %i28, %c2 : index
    %v46 = memref.load %I[%i27, %v45] : memref<?x?xf32>
    %v47 = arith.subf %v44, %v46 fastmath<reassoc,contract> : f32
    %v48 = arith.mulf %v47, %k25 fastmath<reassoc,contract> : f32
    memref.store %v48, %Gy[%i27, %i28] : memref<?x?xf32>
  }
  %Pxx = memref.alloc(%v1, %v2) : memref<?x?xf32>
  scf.parallel (%i49, %i50) = (%c0, %c0) to (%v1, %v2) step (%c1, %c1) {
    %v51 = memref.load %Gx[%i49, %i50] : memref<?x?xf32>
    %v52 = memref.load %Gx[%i49, %i50] : memref<?x?xf32>
    %v53 = arith.mulf %v51, %v52 fastmath<reassoc,contract> : f32
    memref.store %v53, %Pxx[%i49, %i50] : memref<?x?xf32>
  }
  %Pyy = memref.alloc(%v1, %v2) : memref<?x?xf32>
  scf.parallel (%i54, %i55) = (%c0, %c0) to (%v1, %v2) step (%c1, %c1) {
    %v56 = memref.load %Gy[%i54, %i55] : memref<?x?xf32>
    %v57 = memref.load %Gy[%i54, %i55] : memref<?x?xf32>
    %v58 = arith.mulf %v56, %v57 fastmath<reassoc,contract> : f32
    memref.store %v58, %Pyy[%i54, %i55] : memref<?x?xf32>
  }
  %Pxy = memref.alloc(%v1, %v2) : memref<?x?xf32>
  scf.parallel (%i59, %i60) = (%c0, %c0) to (%v1, %v2) step (%c1, %c1) {
    %v61 = memref.load %Gx[%i59, %i60] : memref<?x?xf32>
    %v62 = memref.load %Gy[%i59, %i60] : memref<?x?xf32>
    %v63 = arith.mulf %v61, %v62 fastmath<reassoc,contract> : f32
    memref.store %v63, %Pxy[%i59, %i60] : memref<?x?xf32>
  }
  %Sxx = memref.alloc(%O_0, %O_1) : memref<?x?xf32>
  scf.parallel (%i64, %i65) = (%c0, %c0) to (%O_0, %O_1) step (%c1, %c1) {
    %v66 = memref.load %Pxx[%i64, %i65] : memref<?x?xf32>
    %v67 = arith.addi %i65, %c1 : index
    %v68 = memref.load %Pxx[%i64, %v67] : memref<?x?xf32>
    %v69 = arith.addf %v66, %v68 fastmath<reassoc,contract> : f32
    %v70 = arith.addi %i65, %c2 : index
    %v71 = memref.load %Pxx[%i64, %v70] : memref<?x?xf32>
    %v72 = arith.addf %v69, %v71 fastmath<reassoc,contract> : f32
    %v73 = arith.addi %i64, %c1 : index
    %v74 = memref.load %Pxx[%v73, %i65] : memref<?x?xf32>
    %v75 = arith.addf %v72, %v74 fastmath<reassoc,contract> : f32
    %v76 = arith.addi %i64, %c1 : index
    %v77 = arith.addi %i65, %c1 : index
    %v78 = memref.load %Pxx[%v76, %v77] : memref<?x?xf32>
    %v79 = arith.addf %v75, %v78 fastmath<reassoc,contract> : f32
    %v80 = arith.addi %i64, %c1 : index
    %v81 = arith.addi %i65, %c2 : index
    %v82 = memref.load %Pxx[%v80, %v81] : memref<?x?xf32>
    %v83 = arith.addf %v79, %v82 fastmath<reassoc,contract> : f32
    %v84 = arith.addi %i64, %c2 : index
    %v85 = memref.load %Pxx[%v84, %i65] : memref<?x?xf32>
    %v86 = arith.addf %v83, %v85 fastmath<reassoc,contract> : f32
    %v87 = arith.addi %i64, %c2 : index
    %v88 = arith.addi %i65, %c1 : index
    %v89 = memref.load %Pxx[%v87, %v88] : memref<?x?xf32>
    %v90 = arith.addf %v86, %v89 fastmath<reassoc,contract> : f32
    %v91 = arith.addi %i64, %c2 : index
    %v92 = arith.addi %i65, %c2 : index
    %v93 = memref.load %Pxx[%v91, %v92] : memref<?x?xf32>
    %v94 = arith.addf %v90, %v93 fastmath<reassoc,contract> : f32
    memref.store %v94, %Sxx[%i64, %i65] : memref<?x?xf32>
  }
  %Syy = memref.alloc(%O_0, %O_1) : memref<?x?xf32>
  scf.parallel (%i95, %i96) = (%c0, %c0) to (%O_0, %O_1) step (%c1, %c1) {
    %v97 = memref.load %Pyy[%i95, %i96] : memref<?x?xf32>
    %v98 = arith.addi %i96, %c1 : index
    %v99 = memref.load %Pyy[%i95, %v98] : memref<?x?xf32>
    %v100 = arith.addf %v97, %v99 fastmath<reassoc,contract> : f32
    %v101 = arith.addi %i96, %c2 : index
    %v102 = memref.load %Pyy[%i95, %v101] : memref<?x?xf32>
    %v103 = arith.addf %v100, %v102 fastmath<reassoc,contract> : f32
    %v104 = arith.addi %i95, %c1 : index
    %v105 = memref.load %Pyy[%v104, %i96] : memref<?x?xf32>
    %v106 = arith.addf %v103, %v105 fastmath<reassoc,contract> : f32
    %v107 = arith.addi %i95, %c1 : index
    %v108 = arith.addi %i96, %c1 : index
    %v109 = memref.load %Pyy[%v107, %v108] : memref<?x?xf32>
    %v110 = arith.addf %v106, %v109 fastmath<reassoc,contract> : f32
    %v111 = arith.addi %i95, %c1 : index
    %v112 = arith.addi %i96, %c2 : index
    %v113 = memref.load %Pyy[%v111, %v112] : memref<?x?xf32>
    %v114 = arith.addf %v110, %v113 fastmath<reassoc,contract> : f32
    %v115 = arith.addi %i95, %c2 : index
    %v116 = memref.load %Pyy[%v115, %i96] : memref<?x?xf32>
    %v117 = arith.addf %v114, %v116 fastmath<reassoc,contract> : f32
    %v118 = arith.addi %i95, %c2 : index
    %v119 = arith.addi %i96, %c1 : index
    %v120 = memref.load %Pyy[%v118, %v119] : memref<?x?xf32>
    %v121 = arith.addf %v117, %v120 fastmath<reassoc,contract> : f32
    %v122 = arith.addi %i95, %c2 : index
    %v123 = arith.addi %i96, %c2 : index
    %v124 = memref.load %Pyy[%v122, %v123] : memref<?x?xf32>
    %v125 = arith.addf %v121, %v124 fastmath<reassoc,contract> : f32
    memref.store %v125, %Syy[%i95, %i96] : memref<?x?xf32>
  }
  %Sxy = memref.alloc(%O_0, %O_1) : memref<?x?xf32>
  scf.parallel (%i126, %i127) = (%c0, %c0) to (%O_0, %O_1) step (%c1, %c1) {
    %v128 = memref.load %Pxy[%i126, %i127] : memref<?x?xf32>
    %v129 = arith.addi %i127, %c1 : index
    %v130 = memref.load %Pxy[%i126, %v129] : memref<?x?xf32>
    %v131 = arith.addf %v128, %v130 fastmath<reassoc,contract> : f32
    %v132 = arith.addi %i127, %c2 : index
    %v133 = memref.load %Pxy[%i126, %v132] : memref<?x?xf32>
    %v134 = arith.addf %v131, %v133 fastmath<reassoc,contract> : f32
    %v135 = arith.addi %i126, %c1 : index
    %v136 = memref.load %Pxy[%v135, %i127] : memref<?x?xf32>
    %v137 = arith.addf %v134, %v136 fastmath<reassoc,contract> : f32
    %v138 = arith.addi %i126, %c1 : index
    %v139 = arith.addi %i127, %c1 : index
    %v140 = memref.load %Pxy[%v138, %v139] : memref<?x?xf32>
    %v141 = arith.addf %v137, %v140 fastmath<reassoc,contract> : f32
    %v142 = arith.addi %i126, %c1 : index
    %v143 = arith.addi %i127, %c2 : index
    %v144 = memref.load %Pxy[%v142, %v143] : memref<?x?xf32>
    %v145 = arith.addf %v141, %v144 fastmath<reassoc,contract> : f32
    %v146 = arith.addi %i126, %c2 : index
    %v147 = memref.load %Pxy[%v146, %i127] : memref<?x?xf32>
    %v148 = arith.addf %v145, %v147 fastmath<reassoc,contract> : f32
    %v149 = arith.addi %i126, %c2 : index
    %v150 = arith.addi %i127, %c1 : index
    %v151 = memref.load %Pxy[%v149, %v150] : memref<?x?xf32>
    %v152 = arith.addf %v148, %v151 fastmath<reassoc,contract> : f32
    %v153 = arith.addi %i126, %c2 : index
    %v154 = arith.addi %i127, %c2 : index
    %v155 = memref.load %Pxy[%v153, %v154] : memref<?x?xf32>
    %v156 = arith.addf %v152, %v155 fastmath<reassoc,contract> : f32
    memref.store %v156, %Sxy[%i126, %i127] : memref<?x?xf32>
  }
  scf.parallel (%i157, %i158) = (%c0, %c0) to (%O_0, %O_1) step (%c1, %c1) {
    %v159 = memref.load %Sxx[%i157, %i158] : memref<?x?xf32>
    %v160 = memref.load %Syy[%i157, %i158] : memref<?x?xf32>
    %v161 = memref.load %Sxy[%i157, %i158] : memref<?x?xf32>
    %v162 = arith.addf %v159, %v160 fastmath<reassoc,contract> : f32
    %v163 = arith.mulf %v159, %v160 fastmath<reassoc,contract> : f32
    %v164 = arith.mulf %v161, %v161 fastmath<reassoc,contract> : f32
    %v165 = arith.subf %v163, %v164 fastmath<reassoc,contract> : f32
    %v166 = arith.mulf %v162, %v162 fastmath<reassoc,contract> : f32
    %v168 = arith.mulf %v166, %k167 fastmath<reassoc,contract> : f32
    %v169 = arith.subf %v165, %v168 fastmath<reassoc,contract> : f32
    memref.store %v169, %O[%i157, %i158] : memref<?x?xf32>
  }
  memref.dealloc %Gx : memref<?x?xf32>
  memref.dealloc %Gy : memref<?x?xf32>
  memref.dealloc %Pxx : memref<?x?xf32>
  memref.dealloc %Pyy : memref<?x?xf32>
  memref.dealloc %Pxy : memref<?x?xf32>
  memref.dealloc %Sxx : memref<?x?xf32>
  memref.dealloc %Syy : memref<?x?xf32>
  memref.dealloc %Sxy : memref<?x?xf32>
  return
}
