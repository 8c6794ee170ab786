// RUN: ir-run %s --device=vulkan --check -- iota:16 zeros:2x4

// Lanes move through memory, not along the last dimension of the view.
func.func @strided_rows(%in: memref<16xf32>, %out: memref<2x4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %distances = arith.constant dense<[0, 3, 1, 2]> : vector<4xi32>
  %mask = arith.constant dense<[true, true, false, true]> : vector<4xi1>
  %zeros = arith.constant dense<0.0> : vector<4xf32>
  %even = memref.subview %in[0] [8] [2] : memref<16xf32> to memref<8xf32, strided<[2]>>
  memref.prefetch %in[%c0], read, locality<3>, data : memref<16xf32>
  %0 = vector.maskedload %even[%c1], %mask, %zeros : memref<8xf32, strided<[2]>>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %1 = vector.gather %even[%c1] [%distances], %mask, %zeros : memref<8xf32, strided<[2]>>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.store %0, %out[%c0, %c0] : memref<2x4xf32>, vector<4xf32>
  vector.store %1, %out[%c1, %c0] : memref<2x4xf32>, vector<4xf32>
  return
}
