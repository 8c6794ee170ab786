// A 3x3 depthwise convolution of a padded HWC image.
// CASE: rand:6x9x19 rand:3x3x19 zeros:4x7x19
// BENCH: rand:114x114x64 rand:3x3x64 zeros:112x112x64
func.func @depthwise(
    %I: memref<?x?x?xf32> {llvm.noalias},
    %F: memref<?x?x?xf32> {llvm.noalias},
    %O: memref<?x?x?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k4 = arith.constant 0.000000000e+00 : f32
  %F_0 = memref.dim %F, %c0 : memref<?x?x?xf32>
  %F_1 = memref.dim %F, %c1 : memref<?x?x?xf32>
  %O_0 = memref.dim %O, %c0 : memref<?x?x?xf32>
  %O_1 = memref.dim %O, %c1 : memref<?x?x?xf32>
  %O_2 = memref.dim %O, %c2 : memref<?x?x?xf32>
  scf.parallel (%i1, %i2, %i3) = (%c0, %c0, %c0) to (%O_0, %O_1, %O_2) step (%c1, %c1, %c1) {
    %v7 = scf.for %i5 = %c0 to %F_0 step %c1 iter_args(%a6 = %k4) -> (f32) {
      %v10 = scf.for %i8 = %c0 to %F_1 step %c1 iter_args(%a9 = %a6) -> (f32) {
        %v11 = arith.addi %i1, %i5 : index
        %v12 = arith.addi %i2, %i8 : index
        %v13 = memref.load %I[%v11, %v12, %i3] : memref<?x?x?xf32>
        %v14 = memref.load %F[%i5, %i8, %i3] : memref<?x?x?xf32>
        %v15 = arith.mulf %v13, %v14 fastmath<reassoc,contract> : f32
        %v16 = arith.addf %a9, %v15 fastmath<reassoc,contract> : f32
        scf.yield %v16 : f32
      }
      scf.yield %v10 : f32
    }
    memref.store %v7, %O[%i1, %i2, %i3] : memref<?x?x?xf32>
  }
  return
}
