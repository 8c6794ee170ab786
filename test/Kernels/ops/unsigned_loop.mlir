// Bounds that are negative if they are read as signed.
// CASE: 100 -56 zeros:256
// CASE: -56 100 zeros:256
// CASE: -128 -9 zeros:256
func.func @unsigned_loop(%from: i8, %to: i8, %y: memref<?xi8>) {
  %three = arith.constant 3 : i8
  scf.for unsigned %i = %from to %to step %three : i8 {
    %at = arith.index_castui %i : i8 to index
    memref.store %i, %y[%at] : memref<?xi8>
  } {mr.vectorize = 8}
  return
}
// LAUNCH: one work-item
