// RUN: ir-opt %s --mr-plan-launches=gpu --split-input-file --verify-diagnostics=only-expected
// RUN: not ir-opt %s --mr-plan-launches="gpu group-size=100" 2>&1 | FileCheck %s

// CHECK: warp-size and group-size must be powers of two

func.func @not_simplified(%v: f32, %a: memref<8xf32>) {
  // expected-error @below {{must go through --mr-simplify}}
  affine.parallel (%i) = (0) to (8) {
    affine.store %v, %a[%i] : memref<8xf32>
  }
  return
}
