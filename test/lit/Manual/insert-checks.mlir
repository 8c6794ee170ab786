// RUN: ir-opt %s --mr-insert-checks --mr-simplify | FileCheck %s

func.func @look_up(%keys: memref<?xi32>, %table: memref<256xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %keys, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %key = memref.load %keys[%i] : memref<?xi32>
    %at = arith.index_cast %key : i32 to index
    %v = memref.load %table[%at] : memref<256xf32> loc("lut.dsl":3:7)
    memref.store %v, %out[%i] : memref<?xf32> loc("lut.dsl":3:1)
  }
  return
}
// CHECK: mr.check {{.*}}"lut.dsl:3:1: 'memref.store' {{.*}}the call needs indices
// CHECK: scf.for
// CHECK: mr.check {{.*}}"lut.dsl:3:7: 'memref.load' is out of bounds
// CHECK-NEXT: memref.load
