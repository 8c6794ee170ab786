// The two-stage 3x3 box blur of a 4K image of u16.
// CASE: rand:9x69 zeros:7x67
// BENCH: rand:2162x3842 zeros:2160x3840
func.func @blur(
    %I: memref<?x?xi16> {llvm.noalias},
    %O: memref<?x?xi16> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k11 = arith.constant 3 : i16
  %O_0 = memref.dim %O, %c0 : memref<?x?xi16>
  %O_1 = memref.dim %O, %c1 : memref<?x?xi16>
  %v1 = arith.addi %O_0, %c2 : index
  %T = memref.alloc(%v1, %O_1) : memref<?x?xi16>
  scf.parallel (%i2, %i3) = (%c0, %c0) to (%v1, %O_1) step (%c1, %c1) {
    %v4 = memref.load %I[%i2, %i3] : memref<?x?xi16>
    %v5 = arith.addi %i3, %c1 : index
    %v6 = memref.load %I[%i2, %v5] : memref<?x?xi16>
    %v7 = arith.addi %v4, %v6 : i16
    %v8 = arith.addi %i3, %c2 : index
    %v9 = memref.load %I[%i2, %v8] : memref<?x?xi16>
    %v10 = arith.addi %v7, %v9 : i16
    %v12 = arith.divui %v10, %k11 : i16
    memref.store %v12, %T[%i2, %i3] : memref<?x?xi16>
  }
  scf.parallel (%i13, %i14) = (%c0, %c0) to (%O_0, %O_1) step (%c1, %c1) {
    %v15 = memref.load %T[%i13, %i14] : memref<?x?xi16>
    %v16 = arith.addi %i13, %c1 : index
    %v17 = memref.load %T[%v16, %i14] : memref<?x?xi16>
    %v18 = arith.addi %v15, %v17 : i16
    %v19 = arith.addi %i13, %c2 : index
    %v20 = memref.load %T[%v19, %i14] : memref<?x?xi16>
    %v21 = arith.addi %v18, %v20 : i16
    %v22 = arith.divui %v21, %k11 : i16
    memref.store %v22, %O[%i13, %i14] : memref<?x?xi16>
  }
  memref.dealloc %T : memref<?x?xi16>
  return
}
