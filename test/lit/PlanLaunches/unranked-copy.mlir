// RUN: ir-opt %s --mr-plan-launches=gpu=true | FileCheck %s

// No loop can be written for it, so it stays whole.
// CHECK: gpu.func @unranked_serial
// CHECK: memref.copy
func.func @unranked(%a: memref<*xf32>, %b: memref<*xf32>) {
  memref.copy %a, %b : memref<*xf32> to memref<*xf32>
  return
}
