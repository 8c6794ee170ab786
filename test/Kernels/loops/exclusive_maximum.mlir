// An exclusive scan, whose store comes before its load. The arrays may be one.
// CASE: rand:203 zeros:203
// CASE: rand:203 same:0
func.func @exclusive_maximum(%x: memref<?xi16>,
                             %out: memref<?xi16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi16>
  %least = arith.constant -32768 : i16
  %largest = scf.for %i = %c0 to %n step %c1 iter_args(%most = %least) -> i16 {
    memref.store %most, %out[%i] : memref<?xi16>
    %term = memref.load %x[%i] : memref<?xi16>
    %next = arith.maxsi %most, %term : i16
    scf.yield %next : i16
  } {mr.vectorize = 32}
  return
}
// LAUNCH: one work-item
