// Four neighbours go to one sum.
// CASE: rand:16384 rand:4096
func.func @downsample(
    %src: memref<16384xf32> {llvm.noalias},
    %out: memref<4096xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c16384 = arith.constant 16384 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %r = %c0 to %c16384 step %c1 {
    %0 = memref.load %src[%r] : memref<16384xf32>
    %1 = arith.floordivsi %r, %c4 : index
    %2 = memref.load %out[%1] : memref<4096xf32>
    %3 = arith.addf %2, %0 fastmath<reassoc,contract> : f32
    memref.store %3, %out[%1] : memref<4096xf32>
  } {mr.vectorize = 64}
  return
}
