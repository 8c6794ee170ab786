// A byte view at any offset: neighbouring work-items write parts of one word.
// CASE: 0 rand:1000 rand:1100
// CASE: 1 rand:1000 rand:1100
// CASE: 16 rand:1001 rand:1100
// CASE: 35 rand:7 rand:1100
func.func @shifted_bytes(%at: index, %src: memref<?xi8> {llvm.noalias}, %dst: memref<?xi8> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %src, %c0 : memref<?xi8>
  %window = memref.subview %dst[%at] [%n] [1] : memref<?xi8> to memref<?xi8, strided<[1], offset: ?>>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %a = memref.load %src[%i] : memref<?xi8>
    %b = memref.load %window[%i] : memref<?xi8, strided<[1], offset: ?>>
    %sum = arith.addi %a, %b : i8
    memref.store %sum, %window[%i] : memref<?xi8, strided<[1], offset: ?>>
  } {mr.vectorize = 32}
  return
}
// LAUNCH: grid
