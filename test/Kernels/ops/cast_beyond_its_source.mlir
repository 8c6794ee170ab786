// A reinterpret_cast may reach elements of the allocation that its source does
// not show: here the source is a prefix of a row, and then a base buffer.
// CASE: iota:5x8 zeros:5x2
func.func @cast_beyond_its_source(%in: memref<5x8xi32> {llvm.noalias}, %out: memref<5x2xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  scf.parallel (%i) = (%c0) to (%c5) step (%c1) {
    %prefix = memref.subview %in[0, 0] [1, 2] [1, 1] : memref<5x8xi32> to memref<2xi32, strided<[1]>>
    %dense = memref.cast %prefix : memref<2xi32, strided<[1]>> to memref<2xi32>
    %column = memref.reinterpret_cast %dense to offset: [%i], sizes: [5], strides: [8]
        : memref<2xi32> to memref<5xi32, strided<[8], offset: ?>>
    %0 = memref.load %column[%i] : memref<5xi32, strided<[8], offset: ?>>
    memref.store %0, %out[%i, %c0] : memref<5x2xi32>

    %row = memref.subview %in[%i, 0] [1, 8] [1, 1] : memref<5x8xi32> to memref<8xi32, strided<[1], offset: ?>>
    %base, %offset, %size, %stride = memref.extract_strided_metadata %row
        : memref<8xi32, strided<[1], offset: ?>> -> memref<i32>, index, index, index
    %diagonal = memref.reinterpret_cast %base to offset: [%i], sizes: [5], strides: [7]
        : memref<i32> to memref<5xi32, strided<[7], offset: ?>>
    %1 = memref.load %diagonal[%i] : memref<5xi32, strided<[7], offset: ?>>
    memref.store %1, %out[%i, %c1] : memref<5x2xi32>
  } {mr.vectorize = 4}
  return
}
// LAUNCH: grid
