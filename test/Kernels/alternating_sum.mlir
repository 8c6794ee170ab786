// Each iteration reads what the one before wrote, and negates it.
// CASE: rand:100
func.func @alternating_sum(%a: memref<?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xi32>
  affine.for %i = 1 to %n {
    %0 = affine.load %a[%i - 1] : memref<?xi32>
    %1 = affine.load %a[%i] : memref<?xi32>
    %2 = arith.subi %1, %0 : i32
    affine.store %2, %a[%i] : memref<?xi32>
  } {mr.vectorize = 16}
  return
}
// LAUNCH: one work-item
