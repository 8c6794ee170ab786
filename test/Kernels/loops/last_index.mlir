// The last i with x[i] < 0.
// CASE: rand:203
// CASE: zeros:203
// CASE: negative:7
func.func @last_index(%x: memref<?xf32> {llvm.noalias}) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %zero = arith.constant 0.0 : f32
  %none = arith.constant -7 : index
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%at = %none) -> index {
    %element = memref.load %x[%i] : memref<?xf32>
    %matches = arith.cmpf olt, %element, %zero : f32
    %next = arith.select %matches, %i, %at : index
    scf.yield %next : index
  } {mr.vectorize = 64}
  return %last : index
}
// LAUNCH: one group
