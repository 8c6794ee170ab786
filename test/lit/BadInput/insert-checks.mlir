// RUN: ir-opt %s --mr-insert-checks=checked --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @quotients
// CHECK: mr.check {{.*}}'scf.for' has a step of {}
// CHECK: scf.for
// CHECK:   mr.check {{.*}}insert-checks.mlir:[[@LINE+11]]:10: 'memref.load' is out of bounds
// CHECK:   memref.load
// CHECK:   mr.check {{.*}}divides by zero
// CHECK:   mr.check {{.*}}the least integer by -1
// CHECK:   arith.divsi %{{[^ ]+}}, %{{[^ ]+}} : i32
// CHECK-NOT: divides
// CHECK-NOT: mr.vectorize
func.func @quotients(%x: memref<?xi32>, %n: index, %step: index, %d: i32) {
  %three = arith.constant 3 : i32
  // expected-remark @below {{serialized: checked mode}}
  scf.for %i = %step to %n step %step {
    %v = memref.load %x[%i] : memref<?xi32>
    %q = arith.divsi %v, %d : i32
    %r = arith.divui %q, %three : i32
    %s = arith.addi %r, %r : i32
    memref.store %s, %x[%i] : memref<?xi32>
  } {mr.vectorize = 4}
  return
}
