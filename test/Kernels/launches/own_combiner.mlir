// a + b + k is associative and commutative, and its identity is known to no one.
// The result counts the applications, so no padding value may take part.
// CASE: 3 rand:0x5
// CASE: 3 rand:1x1
// CASE: 3 rand:7x19
// CASE: -11 rand:70x301
func.func @own_combiner(%k: i32, %x: memref<?x?xi32> {llvm.noalias}) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = arith.constant 100 : i32
  %h = memref.dim %x, %c0 : memref<?x?xi32>
  %w = memref.dim %x, %c1 : memref<?x?xi32>
  %r:2 = scf.parallel (%i, %j) = (%c0, %c0) to (%h, %w) step (%c1, %c1) init (%start, %start) -> (i32, i32) {
    %v = memref.load %x[%i, %j] : memref<?x?xi32>
    scf.reduce(%v, %v : i32, i32) {
    ^biased(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      %c = arith.addi %sum, %k : i32
      scf.reduce.return %c : i32
    }, {
    ^least(%a: i32, %b: i32):
      %c = arith.minsi %a, %b : i32
      scf.reduce.return %c : i32
    }
  } {mr.vectorize = 8}
  return %r#0, %r#1 : i32, i32
}
// LAUNCH: reducing grid
