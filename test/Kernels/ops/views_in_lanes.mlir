// Views whose offset and size differ from lane to lane, of an argument and of a
// scratch array.
// CASE: rand:4x6 zeros:19
func.func @views_in_lanes(%x: memref<?x6xi32> {llvm.noalias}, %y: memref<?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %n = memref.dim %y, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %window = memref.reinterpret_cast %x to offset: [%i], sizes: [6], strides: [1]
        : memref<?x6xi32> to memref<6xi32, strided<[1], offset: ?>>
    %scratch = memref.alloca() : memref<2x3xi32>
    %flat = memref.reinterpret_cast %scratch to offset: [0], sizes: [6], strides: [1]
        : memref<2x3xi32> to memref<6xi32>
    scf.for %k = %c0 to %c6 step %c1 {
      %v = memref.load %window[%k] : memref<6xi32, strided<[1], offset: ?>>
      memref.store %v, %flat[%k] : memref<6xi32>
    }
    %front = memref.subview %y[0] [%i] [1] : memref<?xi32> to memref<?xi32, strided<[1]>>
    %length = memref.dim %front, %c0 : memref<?xi32, strided<[1]>>
    %row = arith.remui %length, %c2 : index
    %v = memref.load %scratch[%row, %c1] : memref<2x3xi32>
    memref.store %v, %y[%i] : memref<?xi32>
  } {mr.vectorize = 4}
  return
}
// LAUNCH: grid
