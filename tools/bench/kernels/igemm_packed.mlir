// Unsigned times signed bytes, with B packed in groups of four along the reduction.
// CASE: rand:384x384 rand:96x384x4 rand:384x384
func.func @igemm_packed(
    %A: memref<384x384xi8> {llvm.noalias},
    %B: memref<96x384x4xi8> {llvm.noalias},
    %C: memref<384x384xi32> {llvm.noalias}) {
  %c384 = arith.constant 384 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.parallel (%j, %i) = (%c0, %c0) to (%c384, %c384) step (%c1, %c1) {
    scf.for %r = %c0 to %c384 step %c1 {
      %0 = memref.load %A[%i, %r] : memref<384x384xi8>
      %1 = arith.extui %0 : i8 to i32
      %2 = arith.floordivsi %r, %c4 : index
      %3 = arith.floordivsi %r, %c4 : index
      %4 = arith.muli %3, %c4 : index
      %5 = arith.subi %r, %4 : index
      %6 = memref.load %B[%2, %j, %5] : memref<96x384x4xi8>
      %7 = arith.extsi %6 : i8 to i32
      %8 = arith.muli %1, %7 : i32
      %9 = memref.load %C[%i, %j] : memref<384x384xi32>
      %10 = arith.addi %9, %8 : i32
      memref.store %10, %C[%i, %j] : memref<384x384xi32>
    } {mr.vectorize = 4}
  } {mr.vectorize = [64, 6]}
  return
}
