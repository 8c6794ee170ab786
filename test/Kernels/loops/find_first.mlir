// The first match, with a flag in place of a break.
// CASE: iota:300 0
// CASE: iota:300 77
// CASE: iota:100 99
// CASE: zeros:9000 1
// CASE: iota:9 5
// CASE: zeros:0 0
func.func @find_first(%x: memref<?xi8> {llvm.noalias},
                      %key: i8) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi8>
  %first = scf.for %i = %c0 to %n step %c1 iter_args(%at = %n) -> index {
    %searches = arith.cmpi eq, %at, %n : index
    %next = scf.if %searches -> index {
      %element = memref.load %x[%i] : memref<?xi8>
      %matches = arith.cmpi eq, %element, %key : i8
      %chosen = scf.if %matches -> index {
        scf.yield %i : index
      } else {
        scf.yield %at : index
      }
      scf.yield %chosen : index
    } else {
      scf.yield %at : index
    }
    scf.yield %next : index
  } {mr.vectorize = 64}
  return %first : index
}
// LAUNCH: one work-item
