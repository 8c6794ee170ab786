// The first greatest and the last least element of each row, and its last negative one.
// CASE: below:5:3x700 zeros:3x3
// CASE: rand:70x21 zeros:70x3
// CASE: rand:2x0 zeros:2x3
func.func @row_selections(
    %x: memref<?x?xi16> {llvm.noalias},
    %at: memref<?x3xi64> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i16
  %none = arith.constant -1 : i64
  %h = memref.dim %x, %c0 : memref<?x?xi16>
  %w = memref.dim %x, %c1 : memref<?x?xi16>
  scf.parallel (%i) = (%c0) to (%h) step (%c1) {
    %r:5 = scf.for %j = %c0 to %w step %c1 iter_args(%hi = %zero, %hiAt = %none, %lo = %zero, %loAt = %none, %negAt = %none) -> (i16, i64, i16, i64, i64) {
      %v = memref.load %x[%i, %j] : memref<?x?xi16>
      %here = arith.index_cast %j : index to i64
      %above = arith.cmpi sgt, %v, %hi : i16
      %hi2 = arith.select %above, %v, %hi : i16
      %hiAt2 = arith.select %above, %here, %hiAt : i64
      %below = arith.cmpi sle, %v, %lo : i16
      %lo2 = arith.select %below, %v, %lo : i16
      %loAt2 = arith.select %below, %here, %loAt : i64
      %neg = arith.cmpi slt, %v, %zero : i16
      %negAt2 = arith.select %neg, %here, %negAt : i64
      scf.yield %hi2, %hiAt2, %lo2, %loAt2, %negAt2 : i16, i64, i16, i64, i64
    }
    memref.store %r#1, %at[%i, %c0] : memref<?x3xi64>
    memref.store %r#3, %at[%i, %c1] : memref<?x3xi64>
    memref.store %r#4, %at[%i, %c2] : memref<?x3xi64>
  }
  return
}
// LAUNCH: grid
