// RUN: ir-run %s --device=vulkan --check --stats -- rand:300 | FileCheck %s
// CHECK: "dispatches": 3,
func.func @reverse(%x: memref<300xi32>) -> i32 {
  %first = memref.alloca_scope -> i32 {
    %copy = memref.alloca() : memref<300xi32>
    memref.copy %x, %copy : memref<300xi32> to memref<300xi32>
    affine.parallel (%i) = (0) to (300) {
      %v = affine.load %copy[299 - %i] : memref<300xi32>
      affine.store %v, %x[%i] : memref<300xi32>
    }
    %v = affine.load %copy[0] : memref<300xi32>
    memref.alloca_scope.return %v : i32
  }
  return %first : i32
}
