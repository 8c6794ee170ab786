// RUN: ir-opt %s --mr-insert-checks | FileCheck %s

func.func @look_up(%table: memref<256xf32>, %i: index) -> f32 {
  %v = memref.load %table[%i] : memref<256xf32> loc("lut.dsl":3:7)
  return %v : f32
}
// CHECK: mr.check {{.*}}"lut.dsl:3:7: 'memref.load' is out of bounds
// CHECK: memref.load
