// A 3x3 convolution of a padded NHWC image, then bias, then relu.
// CASE: rand:1x6x9x5 rand:3x3x5x19 rand:19 zeros:1x4x7x19
// BENCH: rand:1x58x58x64 rand:3x3x64x64 rand:64 zeros:1x56x56x64
func.func @conv(
    %I: memref<?x?x?x?xf32> {llvm.noalias},
    %F: memref<?x?x?x?xf32> {llvm.noalias},
    %bias: memref<?xf32> {llvm.noalias},
    %O: memref<?x?x?x?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %k5 = arith.constant 0.000000000e+00 : f32
  %F_0 = memref.dim %F, %c0 : memref<?x?x?x?xf32>
  %F_1 = memref.dim %F, %c1 : memref<?x?x?x?xf32>
  %F_2 = memref.dim %F, %c2 : memref<?x?x?x?xf32>
  %O_0 = memref.dim %O, %c0 : memref<?x?x?x?xf32>
  %O_1 = memref.dim %O, %c1 : memref<?x?x?x?xf32>
  %O_2 = memref.dim %O, %c2 : memref<?x?x?x?xf32>
  %O_3 = memref.dim %O, %c3 : memref<?x?x?x?xf32>
  %T = memref.alloc(%O_0, %O_1, %O_2, %O_3) : memref<?x?x?x?xf32>
  %U = memref.alloc(%O_0, %O_1, %O_2, %O_3) : memref<?x?x?x?xf32>
  scf.parallel (%i1, %i2, %i3, %i4) = (%c0, %c0, %c0, %c0) to (%O_0, %O_1, %O_2, %O_3) step (%c1, %c1, %c1, %c1) {
    %v8 = scf.for %i6 = %c0 to %F_0 step %c1 iter_args(%a7 = %k5) -> (f32) {
      %v11 = scf.for %i9 = %c0 to %F_1 step %c1 iter_args(%a10 = %a7) -> (f32) {
        %v14 = scf.for %i12 = %c0 to %F_2 step %c1 iter_args(%a13 = %a10) -> (f32) {
          %v15 = arith.addi %i2, %i6 : index
          %v16 = arith.addi %i3, %i9 : index
          %v17 = memref.load %I[%i1, %v15, %v16, %i12] : memref<?x?x?x?xf32>
          %v18 = memref.load %F[%i6, %i9, %i12, %i4] : memref<?x?x?x?xf32>
          %v19 = arith.mulf %v17, %v18 fastmath<reassoc,contract> : f32
          %v20 = arith.addf %a13, %v19 fastmath<reassoc,contract> : f32
          scf.yield %v20 : f32
        }
        scf.yield %v14 : f32
      }
      scf.yield %v11 : f32
    }
    memref.store %v8, %T[%i1, %i2, %i3, %i4] : memref<?x?x?x?xf32>
  }
  scf.parallel (%i21, %i22, %i23, %i24) = (%c0, %c0, %c0, %c0) to (%O_0, %O_1, %O_2, %O_3) step (%c1, %c1, %c1, %c1) {
    %v25 = memref.load %T[%i21, %i22, %i23, %i24] : memref<?x?x?x?xf32>
    %v26 = memref.load %bias[%i24] : memref<?xf32>
    %v27 = arith.addf %v25, %v26 fastmath<reassoc,contract> : f32
    memref.store %v27, %U[%i21, %i22, %i23, %i24] : memref<?x?x?x?xf32>
  }
  scf.parallel (%i28, %i29, %i30, %i31) = (%c0, %c0, %c0, %c0) to (%O_0, %O_1, %O_2, %O_3) step (%c1, %c1, %c1, %c1) {
    %v32 = memref.load %U[%i28, %i29, %i30, %i31] : memref<?x?x?x?xf32>
    %v33 = arith.maxnumf %v32, %k5 fastmath<reassoc,contract> : f32
    memref.store %v33, %O[%i28, %i29, %i30, %i31] : memref<?x?x?x?xf32>
  }
  memref.dealloc %T : memref<?x?x?x?xf32>
  memref.dealloc %U : memref<?x?x?x?xf32>
  return
}
