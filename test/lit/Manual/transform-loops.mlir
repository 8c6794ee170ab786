// RUN: ir-opt %s --mr-transform-loops | FileCheck %s

// The columns are independent, so their loop can be a launch, on the outside.
func.func @column_sums(%a: memref<?x?xf32> {llvm.noalias}, %y: memref<?xf32>, %m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %m step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %a[%i, %j] : memref<?x?xf32>
      %old = memref.load %y[%j] : memref<?xf32>
      %new = arith.addf %old, %v : f32
      memref.store %new, %y[%j] : memref<?xf32>
    } {mr.schedule = {launch, order = 0}}
  } {mr.schedule = {order = 1}}
  return
}
// CHECK: scf.for %{{.*}} to %arg3
// CHECK-NEXT: scf.for %{{.*}} to %arg2
// CHECK: mr.parallel = 0
