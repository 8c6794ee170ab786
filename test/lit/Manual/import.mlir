// RUN: ir-opt %s --mr-import | FileCheck %s

func.func @to_byte(%x: f32, %y: memref<i8>) {
  %byte = arith.fptoui %x : f32 to i8
  memref.store %byte, %y[] : memref<i8>
  return
}
// CHECK: arith.cmpf ogt
// CHECK: arith.cmpf olt
// CHECK: %[[CLAMPED:.*]] = arith.select
// CHECK: arith.fptoui %[[CLAMPED]]
