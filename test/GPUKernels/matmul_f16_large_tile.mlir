// The tile that a GPU programmer would ask for. It has too many lanes, and is narrowed.
// CASE: rand:37x45 rand:45x67 rand:37x67
// CASE: rand:5x0 rand:0x9 rand:5x9
// CASE: rand:128x128 rand:128x128 rand:128x128
func.func @matmul_f16_large_tile(
    %A: memref<?x?xf16> {llvm.noalias},
    %B: memref<?x?xf16> {llvm.noalias},
    %C: memref<?x?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %C, %c0 : memref<?x?xf32>
  %n = memref.dim %C, %c1 : memref<?x?xf32>
  %p = memref.dim %A, %c1 : memref<?x?xf16>
  scf.parallel (%i, %j) = (%c0, %c0) to (%m, %n) step (%c1, %c1) {
    scf.for %r = %c0 to %p step %c1 {
      %a = memref.load %A[%i, %r] : memref<?x?xf16>
      %b = memref.load %B[%r, %j] : memref<?x?xf16>
      %wa = arith.extf %a : f16 to f32
      %wb = arith.extf %b : f16 to f32
      %ab = arith.mulf %wa, %wb fastmath<reassoc,contract> : f32
      %c = memref.load %C[%i, %j] : memref<?x?xf32>
      %s = arith.addf %c, %ab fastmath<reassoc,contract> : f32
      memref.store %s, %C[%i, %j] : memref<?x?xf32>
    } {mr.vectorize = 32}
  } {mr.vectorize = [128, 128]}
  return
}
