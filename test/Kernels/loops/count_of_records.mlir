// The largest element, its position, and how many were no larger than one before.
// CASE: rand:203
// CASE: nan:203
// CASE: iota:203
// CASE: zeros:40
func.func @count_of_records(%x: memref<?xf32> {llvm.noalias}) -> (f32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %first = memref.load %x[%c0] : memref<?xf32>
  %r:3 = scf.for %i = %c0 to %n step %c1 iter_args(%best = %first, %where = %zero, %others = %zero) -> (f32, i32, i32) {
    %tested = memref.load %x[%i] : memref<?xf32>
    %wins = arith.cmpf ogt, %tested, %best : f32
    %next:3 = scf.if %wins -> (f32, i32, i32) {
      %element = memref.load %x[%i] : memref<?xf32>
      %position = arith.index_cast %i : index to i32
      scf.yield %element, %position, %others : f32, i32, i32
    } else {
      %more = arith.addi %others, %one : i32
      scf.yield %best, %where, %more : f32, i32, i32
    }
    scf.yield %next#0, %next#1, %next#2 : f32, i32, i32
  } {mr.vectorize = 16}
  return %r#0, %r#1, %r#2 : f32, i32, i32
}
// LAUNCH: one work-item
