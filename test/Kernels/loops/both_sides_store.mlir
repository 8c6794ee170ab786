// Both sides of a branch store to a[i].
// CASE: rand:203 rand:203
func.func @both_sides_store(%a: memref<?xf32> {llvm.noalias},
                            %b: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%i] : memref<?xf32>
    %y = memref.load %b[%i] : memref<?xf32>
    %isPositive = arith.cmpf ogt, %y, %zero : f32
    scf.if %isPositive {
      %sum = arith.addf %x, %y : f32
      memref.store %sum, %a[%i] : memref<?xf32>
    } else {
      %product = arith.mulf %x, %y : f32
      memref.store %product, %a[%i] : memref<?xf32>
    }
  } {mr.vectorize = 16}
  return
}
// LAUNCH: grid
