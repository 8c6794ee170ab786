// a[i + 1] = a[i] + b[i], in order: the value stays in a register.
// CASE: wide:203 wide:203
func.func @recurrence(%a: memref<?xf32> {llvm.noalias},
                      %b: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %last = arith.subi %n, %c1 : index
  scf.for %i = %c0 to %last step %c1 {
    %j = arith.addi %i, %c1 : index
    %before = memref.load %a[%i] : memref<?xf32>
    %term = memref.load %b[%i] : memref<?xf32>
    %sum = arith.addf %before, %term : f32
    memref.store %sum, %a[%j] : memref<?xf32>
  } {mr.vectorize = 16}
  return
}
// LAUNCH: one work-item
