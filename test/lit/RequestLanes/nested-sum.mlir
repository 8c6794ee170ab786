// A sum that is carried through two loops may be reordered across both.
// RUN: ir-opt %s --mr-request-lanes | FileCheck %s
// RUN: ir-run %s --request-lanes --strict --check -- iota:50x3 | FileCheck %s --check-prefix=SUM
// CHECK: mr.vectorize = 64
// CHECK-NEXT: return
// SUM: result0: i32 = 11175
func.func @sum(%a: memref<?x3xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %a, %c0 : memref<?x3xi32>
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %zero) -> i32 {
    %row = scf.for %j = %c0 to %c3 step %c1 iter_args(%inner = %outer) -> i32 {
      %v = memref.load %a[%i, %j] : memref<?x3xi32>
      %sum = arith.addi %inner, %v : i32
      scf.yield %sum : i32
    }
    scf.yield %row : i32
  }
  return %total : i32
}
