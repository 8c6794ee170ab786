// Upstream folds with the C library, whose last bit is not ours. So a full tile,
// which writes out the inner loop, would differ from the edge.
// RUN: ir-opt %s --mr-pipeline | FileCheck %s --check-prefix=KEPT
// RUN: ir-run %s -- zeros:16x65 | FileCheck %s

// KEPT-COUNT-5: math.tanh
// CHECK: result0: i32 = 0
func.func @same_bits(%out: memref<16x?xf32> {llvm.noalias}) -> i32 {
  %c1 = arith.constant 1 : index
  %none = arith.constant 0 : i32
  %step = arith.constant -0.185197502 : f32
  %n = memref.dim %out, %c1 : memref<16x?xf32>
  affine.for %i = 0 to %n {
    affine.for %k = 0 to 4 {
      %0 = arith.index_cast %k : index to i32
      %1 = arith.sitofp %0 : i32 to f32
      %2 = arith.mulf %1, %step : f32
      %3 = math.tanh %2 : f32
      affine.store %3, %out[%k, %i] : memref<16x?xf32>
    }
  } {mr.vectorize = 8}
  %differing = affine.for %k = 0 to 4 iter_args(%count = %none) -> i32 {
    %tile = affine.load %out[%k, 0] : memref<16x?xf32>
    %edge = affine.load %out[%k, 64] : memref<16x?xf32>
    %0 = arith.cmpf une, %tile, %edge : f32
    %1 = arith.extui %0 : i1 to i32
    %2 = arith.addi %count, %1 : i32
    affine.yield %2 : i32
  }
  return %differing : i32
}
