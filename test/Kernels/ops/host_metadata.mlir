// A view that is taken apart and put together again, transposed.
// CASE: 0 rand:5x7 zeros:5x4
// CASE: 1 rand:3x4 zeros:2x2
func.func @host_metadata(%axis: index, %x: memref<?x?xi32>, %y: memref<?x?xi32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %columns = memref.dim %y, %c0 : memref<?x?xi32>
  %rows = memref.dim %y, %c1 : memref<?x?xi32>
  %part = memref.subview %x[1, 2] [%rows, %columns] [1, 1]
      : memref<?x?xi32> to memref<?x?xi32, strided<[?, 1], offset: ?>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %part
      : memref<?x?xi32, strided<[?, 1], offset: ?>> -> memref<i32>, index, index, index, index, index
  %turned = memref.reinterpret_cast %base to offset: [%offset], sizes: [%sizes#1, %sizes#0],
      strides: [%strides#1, %strides#0] : memref<i32> to memref<?x?xi32, strided<[?, ?], offset: ?>>
  scf.parallel (%i, %j) = (%c0, %c0) to (%columns, %rows) step (%c1, %c1) {
    %v = memref.load %turned[%i, %j] : memref<?x?xi32, strided<[?, ?], offset: ?>>
    memref.store %v, %y[%i, %j] : memref<?x?xi32>
  }
  %size = memref.dim %part, %axis : memref<?x?xi32, strided<[?, 1], offset: ?>>
  %rank = memref.rank %part : memref<?x?xi32, strided<[?, 1], offset: ?>>
  return %size, %rank : index, index
}
// LAUNCH: grid
