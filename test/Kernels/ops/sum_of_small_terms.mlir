// What is known of one lane (its range, its parity) does not hold for the sum.
// CASE: 5
// CASE: 7
// CASE: 19
func.func @sum_of_small_terms(%n: index) -> (i8) {
  %c0_i8 = arith.constant 0 : i8
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2_i8 = arith.constant 2 : i8
  %c40_i8 = arith.constant 40 : i8
  %c100_i8 = arith.constant 100 : i8
  %total = scf.for %r = %c0 to %n step %c1 iter_args(%total_1 = %c0_i8) -> (i8) {
    %low = arith.index_cast %r : index to i8
    %wobble = arith.andi %low, %c2_i8 : i8
    %term = arith.addi %wobble, %c40_i8 : i8
    %0 = arith.addi %total_1, %term : i8
    scf.yield %0 : i8
  } {mr.vectorize = 8}
  %1 = arith.minui %total, %c100_i8 : i8
  return %1 : i8
}
// LAUNCH: reducing grid, one work-item
