// The place of the greatest element, found with a branch and not with selects.
// CASE: below:9:41
// CASE: rand:3
func.func @search_by_branch(%x: memref<?xi32>) -> (i32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %least = arith.constant -2147483648 : i32
  %n = memref.dim %x, %c0 : memref<?xi32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%best = %least, %at = %c0) -> (i32, index) {
    %v = memref.load %x[%i] : memref<?xi32>
    %better = arith.cmpi sgt, %v, %best : i32
    %next:2 = scf.if %better -> (i32, index) {
      %place = arith.addi %i, %c1 : index
      scf.yield %v, %place : i32, index
    } else {
      scf.yield %best, %at : i32, index
    }
    scf.yield %next#0, %next#1 : i32, index
  } {mr.vectorize = 8}
  return %r#0, %r#1 : i32, index
}
// LAUNCH: grid, one group
