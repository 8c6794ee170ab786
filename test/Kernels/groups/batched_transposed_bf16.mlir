// A batch of products whose left factor is transposed, with a bias and a narrow result.
// CASE: rand:2x35x19 rand:2x21x35 rand:21 zeros:2x19x21
// CASE: rand:1x520x16 rand:1x24x520 rand:24 zeros:1x16x24
func.func @batched_transposed_bf16(
    %A: memref<?x?x?xbf16> {llvm.noalias},
    %B: memref<?x?x?xbf16> {llvm.noalias},
    %bias: memref<?xf32> {llvm.noalias},
    %C: memref<?x?x?xf16> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %batch = memref.dim %C, %c0 : memref<?x?x?xf16>
  %m = memref.dim %C, %c1 : memref<?x?x?xf16>
  %n = memref.dim %C, %c2 : memref<?x?x?xf16>
  %p = memref.dim %A, %c1 : memref<?x?x?xbf16>
  scf.parallel (%z, %i, %j) = (%c0, %c0, %c0) to (%batch, %m, %n) step (%c1, %c1, %c1) {
    %start = memref.load %bias[%j] : memref<?xf32>
    %sum = scf.for %k = %c0 to %p step %c1 iter_args(%s = %start) -> (f32) {
      %a = memref.load %A[%z, %k, %i] : memref<?x?x?xbf16>
      %b = memref.load %B[%z, %j, %k] : memref<?x?x?xbf16>
      %wa = arith.extf %a : bf16 to f32
      %wb = arith.extf %b : bf16 to f32
      %ab = arith.mulf %wa, %wb fastmath<reassoc,contract> : f32
      %t = arith.addf %s, %ab fastmath<reassoc,contract> : f32
      scf.yield %t : f32
    }
    %positive = arith.maximumf %sum, %zero : f32
    %narrow = arith.truncf %positive : f32 to f16
    memref.store %narrow, %C[%z, %i, %j] : memref<?x?x?xf16>
  }
  return
}
// LAUNCH: grid
