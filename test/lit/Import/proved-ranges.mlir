// RUN: ir-opt %s --mr-import | FileCheck %s --implicit-check-not=arith.select --implicit-check-not=arith.minui

// CHECK-LABEL: @shifts
func.func @shifts(%x: i32, %k: i32, %out: memref<32xi32>) -> (i32, i32) {
  %c31 = arith.constant 31 : i32
  %masked = arith.andi %k, %c31 : i32
  %a = arith.shli %x, %masked : i32
  %b = arith.shrsi %x, %c31 : i32
  affine.for %i = 0 to 32 {
    %bit = arith.index_cast %i : index to i32
    %c = arith.shrui %x, %bit : i32
    memref.store %c, %out[%i] : memref<32xi32>
  }
  return %a, %b : i32, i32
}

// CHECK-LABEL: @blend
func.func @blend(%p: i8, %q: i8) -> i8 {
  %half = arith.constant 0.5 : f32
  %x = arith.uitofp %p : i8 to f32
  %y = arith.uitofp %q : i8 to f32
  %sum = arith.addf %x, %y : f32
  %mean = arith.mulf %sum, %half : f32
  %r = arith.fptoui %mean : f32 to i8
  return %r : i8
}

// CHECK-LABEL: @clamped
func.func @clamped(%x: f32) -> i8 {
  %low = arith.constant -128.0 : f32
  %high = arith.constant 127.0 : f32
  %a = arith.maxnumf %x, %low : f32
  %b = arith.minnumf %a, %high : f32
  %r = arith.fptosi %b : f32 to i8
  return %r : i8
}

// This clamp lets NaN through, so one select remains.
// CHECK-LABEL: @clamped_but_for_nan
// CHECK: arith.cmpf ord
// CHECK: arith.select
func.func @clamped_but_for_nan(%x: f32) -> i8 {
  %low = arith.constant -128.0 : f32
  %high = arith.constant 127.0 : f32
  %a = math.clampf %x to [%low, %high] : f32
  %r = arith.fptosi %a : f32 to i8
  return %r : i8
}
