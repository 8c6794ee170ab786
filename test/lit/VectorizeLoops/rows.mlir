// RUN: ir-opt %s --mr-vectorize-loops -o /dev/null 2>&1 | FileCheck %s
// RUN: ir-run %s --entry=dynamic --check -- rand:5x6x9x19

// Rows at run-time strides along three dimensions are limited.
// CHECK: remark: vectorized with 1x4x4x8 lanes, narrowed from 4x4x4x8 to bound the code
func.func @dynamic(%x: memref<?x?x?x?xi32>) {
  affine.parallel (%a, %b, %c, %d) = (0, 0, 0, 0) to (5, 6, 9, 19) {
    %0 = affine.load %x[%a, %b, %c, %d] : memref<?x?x?x?xi32>
    %1 = arith.muli %0, %0 : i32
    affine.store %1, %x[%a, %b, %c, %d] : memref<?x?x?x?xi32>
  } {mr.vectorize = [4, 4, 4, 8]}
  return
}

// CHECK: remark: vectorized with 4x4x4x8 lanes{{$}}
func.func @static(%x: memref<8x8x8x8xi32>, %k: i32) {
  affine.parallel (%a, %b, %c, %d) = (0, 0, 0, 0) to (8, 8, 8, 8) {
    affine.store %k, %x[%a, %b, %c, %d] : memref<8x8x8x8xi32>
  } {mr.vectorize = [4, 4, 4, 8]}
  return
}

// Different rows never meet, unless the layout lets them.
// CHECK: remark: vectorized with 8 lanes{{$}}
func.func @two_rows(%x: memref<?x?xi32>) {
  affine.for %i = 0 to 32 {
    %0 = affine.load %x[0, %i] : memref<?x?xi32>
    affine.store %0, %x[1, %i + 1] : memref<?x?xi32>
  } {mr.vectorize = 8}
  return
}

// CHECK: remark: left scalar
func.func @overlapping_rows(%x: memref<2x40xi32, strided<[1, 1]>>) {
  affine.for %i = 0 to 32 {
    %0 = affine.load %x[0, %i] : memref<2x40xi32, strided<[1, 1]>>
    affine.store %0, %x[1, %i] : memref<2x40xi32, strided<[1, 1]>>
  } {mr.vectorize = 8}
  return
}
