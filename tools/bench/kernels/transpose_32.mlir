// Four-byte elements in 16x16 tiles.
// CASE: rand:256x256 zeros:256x256
func.func @transpose_32(
    %src: memref<256x256xf32> {llvm.noalias},
    %dst: memref<256x256xf32> {llvm.noalias}) {
  %c256 = arith.constant 256 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%y, %x) = (%c0, %c0) to (%c256, %c256) step (%c1, %c1) {
    %0 = memref.load %src[%y, %x] : memref<256x256xf32>
    memref.store %0, %dst[%x, %y] : memref<256x256xf32>
  } {mr.vectorize = [16, 16]}
  return
}
