// One launch reduces four values of different widths, over three dimensions.
// CASE: rand:0x3x4
// CASE: rand:1x1x1
// CASE: rand:5x7x13
// CASE: rand:3x40x64
func.func @several_results(%x: memref<?x?x?xi32> {llvm.noalias}) -> (i64, i8, f64, i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %sum0 = arith.constant 5 : i64
  %xor0 = arith.constant 9 : i8
  %top0 = arith.constant -1.0e+30 : f64
  %false = arith.constant false
  %limit = arith.constant 2147000000 : i32
  %d = memref.dim %x, %c0 : memref<?x?x?xi32>
  %h = memref.dim %x, %c1 : memref<?x?x?xi32>
  %w = memref.dim %x, %c2 : memref<?x?x?xi32>
  %r:4 = scf.parallel (%k, %i, %j) = (%c0, %c0, %c0) to (%d, %h, %w) step (%c1, %c1, %c1)
      init (%sum0, %xor0, %top0, %false) -> (i64, i8, f64, i1) {
    %v = memref.load %x[%k, %i, %j] : memref<?x?x?xi32>
    %wide = arith.extsi %v : i32 to i64
    %byte = arith.trunci %v : i32 to i8
    %real = arith.sitofp %v : i32 to f64
    %large = arith.cmpi sgt, %v, %limit : i32
    scf.reduce(%wide, %byte, %real, %large : i64, i8, f64, i1) {
    ^sum(%a: i64, %b: i64):
      %c = arith.addi %a, %b : i64
      scf.reduce.return %c : i64
    }, {
    ^xor(%a: i8, %b: i8):
      %c = arith.xori %a, %b : i8
      scf.reduce.return %c : i8
    }, {
    ^top(%a: f64, %b: f64):
      %c = arith.maximumf %a, %b : f64
      scf.reduce.return %c : f64
    }, {
    ^any(%a: i1, %b: i1):
      %c = arith.ori %a, %b : i1
      scf.reduce.return %c : i1
    }
  } {mr.vectorize = 8}
  return %r#0, %r#1, %r#2, %r#3 : i64, i8, f64, i1
}
// LAUNCH: reducing grid
