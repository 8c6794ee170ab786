// Two layers of a model. Their weights are transposed, and too large to be read
// again for each tile of rows.
// RUN: ir-opt %s --mr-pipeline=target=x86-64-v4 -o /dev/null 2>&1 | FileCheck %s
// CHECK: stays apart {{.*}} each tile would fetch a product's operand again
// CHECK-COUNT-2: is packed, in panels of 64
// CHECK: 128 times, in parallel, {{[46]}} lanes
// CHECK-NEXT: in parallel, 64 lanes
func.func @static_layers(%x: memref<128x384xf32> {llvm.noalias},
                         %w: memref<384x384xf32> {llvm.noalias},
                         %y: memref<128x384xf32> {llvm.noalias},
                         %z: memref<128x384xf32> {llvm.noalias}) {
  affine.parallel (%i, %j) = (0, 0) to (128, 384) {
    affine.for %k = 0 to 384 {
      %in = affine.load %x[%i, %k] : memref<128x384xf32>
      %weight = affine.load %w[%j, %k] : memref<384x384xf32>
      %old = affine.load %y[%i, %j] : memref<128x384xf32>
      %product = arith.mulf %in, %weight fastmath<reassoc,contract> : f32
      %sum = arith.addf %old, %product fastmath<reassoc,contract> : f32
      affine.store %sum, %y[%i, %j] : memref<128x384xf32>
    }
  }
  affine.parallel (%i, %j) = (0, 0) to (128, 384) {
    affine.for %k = 0 to 384 {
      %in = affine.load %y[%i, %k] : memref<128x384xf32>
      %weight = affine.load %w[%j, %k] : memref<384x384xf32>
      %old = affine.load %z[%i, %j] : memref<128x384xf32>
      %product = arith.mulf %in, %weight fastmath<reassoc,contract> : f32
      %sum = arith.addf %old, %product fastmath<reassoc,contract> : f32
      affine.store %sum, %z[%i, %j] : memref<128x384xf32>
    }
  }
  return
}
