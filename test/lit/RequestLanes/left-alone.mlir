// RUN: ir-opt %s --mr-request-lanes | FileCheck %s --implicit-check-not=mr.vectorize

// CHECK-LABEL: @has_a_request
func.func @has_a_request(%a: memref<64x64xi32>, %x: i32) {
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      affine.store %x, %a[%i, %j] : memref<64x64xi32>
    }
  // CHECK: mr.vectorize = 2
  } {mr.vectorize = 2}
  // Its neighbour has none.
  affine.for %j = 0 to 64 {
    affine.store %x, %a[0, %j] : memref<64x64xi32>
  // CHECK: mr.vectorize = 32
  }
  return
}

// CHECK-LABEL: @recurrence
func.func @recurrence(%a: memref<64xi32>) {
  affine.for %i = 1 to 64 {
    %x = affine.load %a[%i - 1] : memref<64xi32>
    %y = affine.load %a[%i] : memref<64xi32>
    %sum = arith.subi %y, %x : i32
    affine.store %sum, %a[%i] : memref<64xi32>
  }
  return
}

// CHECK-LABEL: @float_sums
func.func @float_sums(%a: memref<64xf32>, %start: f32) -> f32 {
  %inOrder = affine.for %i = 0 to 64 iter_args(%sum = %start) -> f32 {
    %x = affine.load %a[%i] : memref<64xf32>
    %next = arith.addf %sum, %x : f32
    affine.yield %next : f32
  }
  // CHECK: fastmath<reassoc>
  // CHECK: mr.vectorize = 32
  %anyOrder = affine.for %i = 0 to 64 iter_args(%sum = %inOrder) -> f32 {
    %x = affine.load %a[%i] : memref<64xf32>
    %next = arith.addf %sum, %x fastmath<reassoc> : f32
    affine.yield %next : f32
  }
  return %anyOrder : f32
}

func.func private @external(i32)

// CHECK-LABEL: @calls
func.func @calls(%a: memref<64xi32>) {
  affine.for %i = 0 to 64 {
    %x = affine.load %a[%i] : memref<64xi32>
    func.call @external(%x) : (i32) -> ()
  }
  return
}

// The lanes go to the dense loop, though it is not the parallel one.
// CHECK-LABEL: @round_a_launch
func.func @round_a_launch(%a: memref<64x64xi32>, %x: i32) {
  affine.for %j = 0 to 64 {
    affine.parallel (%i) = (0) to (64) {
      affine.store %x, %a[%i, %j] : memref<64x64xi32>
    }
  // CHECK: mr.vectorize = 64
  }
  return
}
