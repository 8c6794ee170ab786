// Updates of fixed elements, which an empty loop must not touch, beside a count
// under a condition and a carried sum. The buffers may be one.
// CASE: rand:0 rand:0 rand:4
// CASE: rand:1 rand:2 rand:4
// CASE: rand:3001 rand:2 rand:4
// CASE: rand:300 same:0 rand:4
// CASE: rand:300 rand:4 same:1
func.func @sums_into_memory(%x: memref<?xi32>, %ends: memref<?xi32>, %counts: memref<?xi32>) -> (i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %n = memref.dim %x, %c0 : memref<?xi32>
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %one) -> i32 {
    %v = memref.load %x[%i] : memref<?xi32>
    %low = memref.load %ends[%c0] : memref<?xi32>
    %lower = arith.minsi %v, %low : i32
    memref.store %lower, %ends[%c0] : memref<?xi32>
    %bits = memref.load %ends[%c1] : memref<?xi32>
    %flipped = arith.xori %bits, %v : i32
    memref.store %flipped, %ends[%c1] : memref<?xi32>
    %positive = arith.cmpi sgt, %v, %zero : i32
    scf.if %positive {
      %wide = arith.index_cast %v : i32 to index
      %bin = arith.andi %wide, %c3 : index
      %count = memref.load %counts[%bin] : memref<?xi32>
      %more = arith.addi %count, %one : i32
      memref.store %more, %counts[%bin] : memref<?xi32>
    }
    %next = arith.addi %sum, %v : i32
    scf.yield %next : i32
  } {mr.vectorize = 8}
  return %total : i32
}
// LAUNCH: reducing grid, one work-item
