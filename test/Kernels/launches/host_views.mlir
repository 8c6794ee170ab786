// Views that the host takes: at an odd offset, reshaped, transposed, of a
// constant table, and chosen at run time.
// CASE: 0 rand:100 zeros:8x6
// CASE: 1 rand:100 zeros:8x6
// CASE: 4 rand:100 zeros:8x6
// CASE: 51 rand:100 zeros:8x6
memref.global "private" constant @table : memref<2x3xi16> = dense<[[1, -2, 3], [400, -500, 600]]>

func.func @host_views(%at: index, %flat: memref<100xi16> {llvm.noalias}, %out: memref<8x6xi16> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %c8 = arith.constant 8 : index
  %window = memref.subview %flat[%at] [48] [1] : memref<100xi16> to memref<48xi16, strided<[1], offset: ?>>
  %front = memref.subview %flat[%c1] [48] [1] : memref<100xi16> to memref<48xi16, strided<[1], offset: ?>>
  %isZero = arith.cmpi eq, %at, %c0 : index
  %chosen = arith.select %isZero, %front, %window : memref<48xi16, strided<[1], offset: ?>>
  %rows = memref.expand_shape %chosen [[0, 1]] output_shape [6, 8]
      : memref<48xi16, strided<[1], offset: ?>> into memref<6x8xi16, strided<[8, 1], offset: ?>>
  %turned = memref.transpose %out (i, j) -> (j, i) : memref<8x6xi16> to memref<6x8xi16, strided<[1, 6]>>
  %table = memref.get_global @table : memref<2x3xi16>
  %biases = memref.collapse_shape %table [[0, 1]] : memref<2x3xi16> into memref<6xi16>
  scf.parallel (%i, %j) = (%c0, %c0) to (%c6, %c8) step (%c1, %c1) {
    %v = memref.load %rows[%i, %j] : memref<6x8xi16, strided<[8, 1], offset: ?>>
    %bias = memref.load %biases[%i] : memref<6xi16>
    %sum = arith.addi %v, %bias : i16
    memref.store %sum, %turned[%i, %j] : memref<6x8xi16, strided<[1, 6]>>
  } {mr.vectorize = [2, 8]}
  return
}
// LAUNCH: grid
