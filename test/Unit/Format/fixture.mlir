// The source of the artifacts beside it, which are never made again. It has each
// kind of parameter, checks, a temporary, launches in a host loop, and a result.
func.func @fixture(%rounds: index, %weights: memref<3xf32> {llvm.noalias}, %rows: memref<?x3xi32, strided<[?, 1]>>, %out: memref<?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %rows, %c0 : memref<?x3xi32, strided<[?, 1]>>
  %dots = memref.alloc(%n) : memref<?xf32>
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %dot = affine.for %k = 0 to 3 iter_args(%sum = %zero) -> f32 {
      %w = affine.load %weights[%k] : memref<3xf32>
      %x = affine.load %rows[%i, %k] : memref<?x3xi32, strided<[?, 1]>>
      %real = arith.sitofp %x : i32 to f32
      %product = arith.mulf %w, %real : f32
      %next = arith.addf %sum, %product : f32
      affine.yield %next : f32
    }
    affine.store %dot, %dots[%i] : memref<?xf32>
  } {mr.vectorize = 4}
  affine.for %round = 0 to %rounds {
    affine.parallel (%i) = (0) to (symbol(%n)) {
      %dot = affine.load %dots[%i] : memref<?xf32>
      %old = affine.load %out[%i] : memref<?xf32>
      %new = arith.addf %old, %dot : f32
      affine.store %new, %out[%i] : memref<?xf32>
    } {mr.vectorize = 4}
  }
  memref.dealloc %dots : memref<?xf32>
  %total = affine.parallel (%i) = (0) to (symbol(%n)) reduce ("addi") -> i32 {
    %x = affine.load %rows[%i, 0] : memref<?x3xi32, strided<[?, 1]>>
    affine.yield %x : i32
  }
  return %total : i32
}
