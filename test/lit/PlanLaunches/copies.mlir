// Equal nests share a body, and the remarks of each name its own accesses.
// RUN: ir-opt %s --mr-plan-launches 2>/dev/null | FileCheck %s
// RUN: ir-run %s --as-written --explain -- zeros:9x9 zeros:9x9 | FileCheck %s --check-prefix=REMARK

// CHECK:      func.func private @f_launch(
// CHECK-SAME:   mr.copy_messages = {{\[}}["first", "second"]]
// CHECK-NOT:  func.func private
// CHECK:      mr.launch @f_launch(%c0
// CHECK:      mr.launch @f_launch(%c1
!grid = memref<?x9xi32>
func.func @f(%a: !grid, %b: !grid) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0 : i32
  %a_rows = memref.dim %a, %c0 : !grid
  scf.parallel (%i) = (%c0) to (%a_rows) step (%c1) {
    // REMARK: copies.mlir:[[@LINE+1]]:5: remark: {{.*}}the load at [[@LINE+2]]:12 {{.*}}the store at [[@LINE+6]]:7{{ }}
    scf.for %j = %c0 to %c8 step %c1 {
      %x = memref.load %a[%i, %j] : !grid
      %isValid = arith.cmpi sge, %x, %zero : i32
      %next = arith.index_cast %x : i32 to index
      mr.check %isValid, "first"()
      memref.store %zero, %a[%i, %next] : !grid
    } {mr.vectorize = 4}
  }
  %b_rows = memref.dim %b, %c0 : !grid
  scf.parallel (%i) = (%c0) to (%b_rows) step (%c1) {
    // REMARK: copies.mlir:[[@LINE+1]]:5: remark: {{.*}}the load at [[@LINE+2]]:12 {{.*}}the store at [[@LINE+6]]:7{{ }}
    scf.for %j = %c0 to %c8 step %c1 {
      %x = memref.load %b[%i, %j] : !grid
      %isValid = arith.cmpi sge, %x, %zero : i32
      %next = arith.index_cast %x : i32 to index
      mr.check %isValid, "second"()
      memref.store %zero, %b[%i, %next] : !grid
    } {mr.vectorize = 4}
  }
  return
}
