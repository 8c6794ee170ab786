// Compares two arrays until they differ, with a flag in the condition.
// CASE: iota:2100 iota:2100
// CASE: iota:90 zeros:90
// CASE: below:2:90 zeros:90
func.func @first_difference(%x: memref<?xi32> {llvm.noalias},
                            %y: memref<?xi32> {llvm.noalias}) -> (index, i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi32>
  %true = arith.constant true
  %end, %allEqual = scf.while (%i = %c0, %equal = %true) : (index, i1) -> (index, i1) {
    %inside = arith.cmpi slt, %i, %n : index
    %goesOn = arith.andi %inside, %equal : i1
    scf.condition(%goesOn) %i, %equal : index, i1
  } do {
  ^bb0(%i: index, %unused: i1):
    %left = memref.load %x[%i] : memref<?xi32>
    %right = memref.load %y[%i] : memref<?xi32>
    %equal = arith.cmpi eq, %left, %right : i32
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %equal : index, i1
  } attributes {mr.vectorize = 16}
  return %end, %allEqual : index, i1
}
// LAUNCH: one work-item
