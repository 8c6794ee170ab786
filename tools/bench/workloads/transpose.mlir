// O = A^T in f32.
// CASE: rand:19x37 zeros:37x19
// BENCH: rand:4096x4096 zeros:4096x4096
func.func @transpose(
    %A: memref<?x?xf32> {llvm.noalias},
    %O: memref<?x?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %O_0 = memref.dim %O, %c0 : memref<?x?xf32>
  %O_1 = memref.dim %O, %c1 : memref<?x?xf32>
  scf.parallel (%i1, %i2) = (%c0, %c0) to (%O_0, %O_1) step (%c1, %c1) {
    %v3 = memref.load %A[%i2, %i1] : memref<?x?xf32>
    memref.store %v3, %O[%i1, %i2] : memref<?x?xf32>
  }
  return
}
