// Each kind starts from its identity, which an empty loop returns.
// CASE: 5 negative:5
// CASE: 0 rand:1
func.func @affine_reductions(%n: index, %x: memref<?xf32>) -> (f32, f32, f32) {
  %two = arith.constant 2.0 : f32
  %r:3 = affine.parallel (%i) = (0) to (symbol(%n))
      reduce ("maximumf", "minimumf", "mulf") -> (f32, f32, f32) {
    %v = affine.load %x[%i] : memref<?xf32>
    affine.yield %v, %v, %two : f32, f32, f32
  } {mr.vectorize = 4}
  return %r#0, %r#1, %r#2 : f32, f32, f32
}
// LAUNCH: reducing grid
