// A collapsed group whose inner dimension has one element, as only the run-time
// size shows. Its stride is that of the rows. The host takes one such view, and
// each work-item another.
// CASE: 1 rand:5x7 zeros:5x2
func.func @collapsed_column(%width: index, %in: memref<?x?xi32> {llvm.noalias}, %out: memref<5x2xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %last = memref.subview %in[0, 6] [5, %width] [1, 1]
      : memref<?x?xi32> to memref<5x?xi32, strided<[?, 1], offset: 6>>
  %outer = memref.collapse_shape %last [[0, 1]]
      : memref<5x?xi32, strided<[?, 1], offset: 6>> into memref<?xi32, strided<[?], offset: 6>>
  scf.parallel (%i) = (%c0) to (%c5) step (%c1) {
    %column = memref.subview %in[0, %i] [5, %width] [1, 1]
        : memref<?x?xi32> to memref<5x?xi32, strided<[?, 1], offset: ?>>
    %inner = memref.collapse_shape %column [[0, 1]]
        : memref<5x?xi32, strided<[?, 1], offset: ?>> into memref<?xi32, strided<[?], offset: ?>>
    %x = memref.load %outer[%i] : memref<?xi32, strided<[?], offset: 6>>
    %y = memref.load %inner[%i] : memref<?xi32, strided<[?], offset: ?>>
    memref.store %x, %out[%i, %c0] : memref<5x2xi32>
    memref.store %y, %out[%i, %c1] : memref<5x2xi32>
  }
  return
}
// LAUNCH: grid
