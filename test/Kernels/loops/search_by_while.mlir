// The first match, by a loop that stops there.
// CASE: iota:300 0
// CASE: iota:300 77
// CASE: iota:100 99
// CASE: zeros:9000 1
// CASE: iota:9 5
// CASE: zeros:0 0
func.func @search_by_while(%x: memref<?xi8> {llvm.noalias},
                           %key: i8) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi8>
  %false = arith.constant false
  %at = scf.while (%i = %c0) : (index) -> index {
    %inside = arith.cmpi slt, %i, %n : index
    %goesOn = scf.if %inside -> i1 {
      %element = memref.load %x[%i] : memref<?xi8>
      %differs = arith.cmpi ne, %element, %key : i8
      scf.yield %differs : i1
    } else {
      scf.yield %false : i1
    }
    scf.condition(%goesOn) %i : index
  } do {
  ^bb0(%i: index):
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  } attributes {mr.vectorize = 64}
  return %at : index
}
// LAUNCH: one work-item
