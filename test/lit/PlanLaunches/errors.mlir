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

// -----

func.func @combiner_of_one_iteration(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {
    // expected-error @below {{the combiner of a launch uses a value of one iteration}}
    scf.reduce(%i : index) {
    ^add(%a: index, %b: index):
      %c = arith.addi %a, %i : index
      scf.reduce.return %c : index
    }
  }
  return %r : index
}
