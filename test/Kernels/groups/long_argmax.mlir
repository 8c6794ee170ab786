// An arg-max that is long enough for several groups, with ties and a NaN.
// CASE: nan:20011
// CASE: rand:300
// CASE: rand:0
func.func @long_argmax(
    %x: memref<?xf32> {llvm.noalias}) -> (f32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %least = arith.constant 0xFF800000 : f32
  %none = arith.constant -1 : i32
  %n = memref.dim %x, %c0 : memref<?xf32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%best = %least, %at = %none) -> (f32, i32) {
    %v = memref.load %x[%i] : memref<?xf32>
    %here = arith.index_cast %i : index to i32
    %wins = arith.cmpf ogt, %v, %best : f32
    %best2 = arith.select %wins, %v, %best : f32
    %at2 = arith.select %wins, %here, %at : i32
    scf.yield %best2, %at2 : f32, i32
  }
  return %r#0, %r#1 : f32, i32
}
// LAUNCH: grid, one group
