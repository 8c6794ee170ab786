// A sum without `reassoc` keeps its order in a team, beside a maximum that need not.
// CASE: wide:3x301 zeros:3x301
// CASE: wide:37x9 zeros:37x9
// CASE: wide:2x0 zeros:2x0
// CASE: wide:5x64 same:0
func.func @ordered_rows(
    %x: memref<?x?xf32>,
    %y: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %h = memref.dim %x, %c0 : memref<?x?xf32>
  %w = memref.dim %x, %c1 : memref<?x?xf32>
  scf.parallel (%i) = (%c0) to (%h) step (%c1) {
    %r:2 = scf.for %j = %c0 to %w step %c1 iter_args(%s = %zero, %m = %zero) -> (f32, f32) {
      %v = memref.load %x[%i, %j] : memref<?x?xf32>
      %t = arith.subf %s, %v : f32
      %u = arith.maximumf %m, %v : f32
      scf.yield %t, %u : f32, f32
    }
    scf.for %j = %c0 to %w step %c1 {
      %v = memref.load %x[%i, %j] : memref<?x?xf32>
      %p = arith.addf %v, %r#0 : f32
      %q = arith.subf %p, %r#1 : f32
      memref.store %q, %y[%i, %j] : memref<?x?xf32>
    }
  }
  return
}
// LAUNCH: grid
