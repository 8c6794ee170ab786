// A value that goes round a host loop, through a branch and into the next
// launch, without ever deciding anything on the host.
// CASE: 0 rand:50
// CASE: 5 rand:50
// CASE: 4 rand:3001
func.func @carried_sum(%steps: index, %x: memref<?xi32> {llvm.noalias}) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = arith.constant 7 : i32
  %three = arith.constant 3 : i32
  %n = memref.dim %x, %c0 : memref<?xi32>
  %total, %before = scf.for %t = %c0 to %steps step %c1 iter_args(%a = %start, %b = %three) -> (i32, i32) {
    %bit = arith.andi %t, %c1 : index
    %even = arith.cmpi eq, %bit, %c0 : index
    %next = scf.if %even -> i32 {
      %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%a) -> i32 {
        %v = memref.load %x[%i] : memref<?xi32>
        %shifted = arith.xori %v, %b : i32
        scf.reduce(%shifted : i32) {
        ^add(%lhs: i32, %rhs: i32):
          %c = arith.addi %lhs, %rhs : i32
          scf.reduce.return %c : i32
        }
      } {mr.vectorize = 8}
      scf.yield %sum : i32
    } else {
      %tripled = arith.muli %a, %three : i32
      scf.yield %tripled : i32
    }
    scf.yield %next, %a : i32, i32
  }
  return %total, %before, %total : i32, i32, i32
}
// LAUNCH: reducing grid
