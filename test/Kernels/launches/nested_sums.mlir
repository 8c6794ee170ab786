// Two nests that are one reduction each, and one whose inner start value counts
// once for every row.
// CASE: rand:0x3
// CASE: rand:3x0
// CASE: rand:19x45
func.func @nested_sums(%x: memref<?x?xi32> {llvm.noalias}) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %five = arith.constant 5 : i32
  %h = memref.dim %x, %c0 : memref<?x?xi32>
  %w = memref.dim %x, %c1 : memref<?x?xi32>
  %chained = scf.for %i = %c0 to %h step %c1 iter_args(%outer = %five) -> i32 {
    %row = scf.for %j = %c0 to %w step %c1 iter_args(%inner = %outer) -> i32 {
      %v = memref.load %x[%i, %j] : memref<?x?xi32>
      %sum = arith.addi %v, %inner : i32
      scf.yield %sum : i32
    } {mr.vectorize = 8}
    scf.yield %row : i32
  } {mr.vectorize = 2}
  %merged = scf.parallel (%i) = (%c0) to (%h) step (%c1) init (%five) -> i32 {
    %row = scf.for %j = %c0 to %w step %c1 iter_args(%inner = %zero) -> i32 {
      %v = memref.load %x[%i, %j] : memref<?x?xi32>
      %sum = arith.xori %inner, %v : i32
      scf.yield %sum : i32
    } {mr.vectorize = 8}
    scf.reduce(%row : i32) {
    ^xor(%a: i32, %b: i32):
      %c = arith.xori %a, %b : i32
      scf.reduce.return %c : i32
    }
  }
  %apart = scf.parallel (%i) = (%c0) to (%h) step (%c1) init (%five) -> i32 {
    %row = scf.for %j = %c0 to %w step %c1 iter_args(%inner = %five) -> i32 {
      %v = memref.load %x[%i, %j] : memref<?x?xi32>
      %sum = arith.addi %inner, %v : i32
      scf.yield %sum : i32
    } {mr.vectorize = 8}
    scf.reduce(%row : i32) {
    ^add(%a: i32, %b: i32):
      %c = arith.addi %a, %b : i32
      scf.reduce.return %c : i32
    }
  }
  return %chained, %merged, %apart : i32, i32, i32
}
// LAUNCH: reducing grid, reducing grid, grid
