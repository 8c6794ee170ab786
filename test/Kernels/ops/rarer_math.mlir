// CASE: rand:19 zeros:5x19
// TOLERANCE: 1e-5
func.func @rarer_math(%x: memref<?xf32> {llvm.noalias}, %y: memref<5x?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %low = arith.constant 0.25 : f32
  %high = arith.constant 0.75 : f32
  %three = arith.constant 3 : i8
  %n = memref.dim %x, %c0 : memref<?xf32>
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %v = affine.load %x[%i] : memref<?xf32>
    %clamped = math.clampf %v to [%low, %high] : f32
    %root = math.rsqrt %clamped : f32
    %sin, %cos = math.sincos %v : f32
    %count = arith.index_cast %i : index to i8
    %exponent = arith.subi %three, %count : i8
    %power = math.fpowi %root, %exponent : f32, i8
    affine.store %clamped, %y[0, %i] : memref<5x?xf32>
    affine.store %root, %y[1, %i] : memref<5x?xf32>
    affine.store %sin, %y[2, %i] : memref<5x?xf32>
    affine.store %cos, %y[3, %i] : memref<5x?xf32>
    %fused = math.fma %power, %root, %cos fastmath<contract> : f32
    affine.store %fused, %y[4, %i] : memref<5x?xf32>
  } {mr.vectorize = 8}
  return
}
// LAUNCH: grid
