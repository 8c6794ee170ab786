// A convolution written as a scatter: the lanes of one store collide.
// CASE: rand:4096 rand:64 rand:4159
func.func @full_convolution(
    %a: memref<4096xf32> {llvm.noalias},
    %b: memref<64xf32> {llvm.noalias},
    %out: memref<4159xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %c1 = arith.constant 1 : index
  %c4096 = arith.constant 4096 : index
  scf.for %j = %c0 to %c64 step %c1 {
    scf.for %i = %c0 to %c4096 step %c1 {
      %0 = memref.load %a[%i] : memref<4096xf32>
      %1 = memref.load %b[%j] : memref<64xf32>
      %2 = arith.mulf %0, %1 fastmath<reassoc,contract> : f32
      %3 = arith.addi %i, %j : index
      %4 = memref.load %out[%3] : memref<4159xf32>
      %5 = arith.addf %4, %2 fastmath<reassoc,contract> : f32
      memref.store %5, %out[%3] : memref<4159xf32>
    } {mr.vectorize = 64}
  } {mr.vectorize = 8}
  return
}
