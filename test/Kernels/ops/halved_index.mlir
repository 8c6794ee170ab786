// A shift of a subscript whose first lane may be odd or even.
// CASE: 0 rand:20 zeros:27
// CASE: 5 rand:20 zeros:27
func.func @halved_index(%start: i8, %x: memref<?xi32> {llvm.noalias}, %y: memref<27xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c27 = arith.constant 27 : index
  %first = arith.index_castui %start : i8 to index
  scf.for %i = %c0 to %c27 step %c1 {
    %j = arith.addi %first, %i : index
    %half = arith.shrui %j, %c1 : index
    %v = memref.load %x[%half] : memref<?xi32>
    memref.store %v, %y[%i] : memref<27xi32>
  } {mr.vectorize = 8}
  return
}
// LAUNCH: grid
