// RUN: ir-run %s --device=vulkan --check --entry=views -- iota:9x12 3 zeros:4x7

func.func @views(%in: memref<?x?xi16>, %skip: index, %out: memref<4x7xi16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %column = memref.subview %in[%c1, %i] [4, 1] [%c2, 1]
        : memref<?x?xi16> to memref<4xi16, strided<[?], offset: ?>>
    %0 = memref.load %column[%i] : memref<4xi16, strided<[?], offset: ?>>
    memref.store %0, %out[%i, %c0] : memref<4x7xi16>

    %square = memref.expand_shape %column [[0, 1]] output_shape [2, 2]
        : memref<4xi16, strided<[?], offset: ?>> into memref<2x2xi16, strided<[?, ?], offset: ?>>
    %1 = memref.load %square[%c1, %c0] : memref<2x2xi16, strided<[?, ?], offset: ?>>
    memref.store %1, %out[%i, %c1] : memref<4x7xi16>

    %thin = memref.subview %in[0, %i] [%skip, 1] [1, 1]
        : memref<?x?xi16> to memref<?x1xi16, strided<[?, 1], offset: ?>>
    %line = memref.collapse_shape %thin [[0, 1]]
        : memref<?x1xi16, strided<[?, 1], offset: ?>> into memref<?xi16, strided<[?], offset: ?>>
    %2 = memref.load %line[%c2] : memref<?xi16, strided<[?], offset: ?>>
    memref.store %2, %out[%i, %c2] : memref<4x7xi16>

    // The offset counts from the buffer, not from the view.
    %base, %offset, %size, %stride = memref.extract_strided_metadata %column
        : memref<4xi16, strided<[?], offset: ?>> -> memref<i16>, index, index, index
    %start = arith.addi %offset, %skip : index
    %again = memref.reinterpret_cast %base to offset: [%start], sizes: [%size], strides: [%stride]
        : memref<i16> to memref<?xi16, strided<[?], offset: ?>>
    %3 = memref.load %again[%c3] : memref<?xi16, strided<[?], offset: ?>>
    memref.store %3, %out[%i, %c3] : memref<4x7xi16>

    %turned = memref.transpose %square (a, b) -> (b, a)
        : memref<2x2xi16, strided<[?, ?], offset: ?>> to memref<2x2xi16, strided<[?, ?], offset: ?>>
    %4 = memref.load %turned[%c1, %c0] : memref<2x2xi16, strided<[?, ?], offset: ?>>
    memref.store %4, %out[%i, %c4] : memref<4x7xi16>

    %axis = arith.andi %i, %c1 : index
    %extent = memref.dim %in, %axis : memref<?x?xi16>
    %5 = arith.index_cast %extent : index to i16
    memref.store %5, %out[%i, %c5] : memref<4x7xi16>

    %scratch = memref.alloca() : memref<2x4xi16>
    %row = memref.subview %scratch[1, 0] [1, 4] [1, 1]
        : memref<2x4xi16> to memref<4xi16, strided<[1], offset: 4>>
    memref.store %0, %row[%i] : memref<4xi16, strided<[1], offset: 4>>
    memref.store %1, %scratch[%c0, %i] : memref<2x4xi16>
    %6 = memref.load %scratch[%c1, %i] : memref<2x4xi16>
    memref.store %6, %out[%i, %c6] : memref<4x7xi16>
  }
  return
}
