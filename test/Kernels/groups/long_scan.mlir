// An exclusive scan over several groups, whose total is used. It also runs in place.
// CASE: rand:20011 zeros:20011
// CASE: rand:17000 same:0
// CASE: rand:3 zeros:3
// CASE: rand:0 zeros:0
func.func @long_scan(
    %x: memref<?xi32>,
    %y: memref<?xi32>) -> (i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = arith.constant 7 : i32
  %n = memref.dim %x, %c0 : memref<?xi32>
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%s = %start) -> (i32) {
    %v = memref.load %x[%i] : memref<?xi32>
    memref.store %s, %y[%i] : memref<?xi32>
    %t = arith.addi %s, %v : i32
    scf.yield %t : i32
  }
  return %total : i32
}
// LAUNCH: grid, grid, one work-item
