// a[i + 1] = a[i] + b[i] on integers, which is a scan.
// CASE: rand:203 rand:203
// CASE: rand:1 rand:1
func.func @scan_through_memory(%a: memref<?xi32> {llvm.noalias},
                               %b: memref<?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xi32>
  %last = arith.subi %n, %c1 : index
  scf.for %i = %c0 to %last step %c1 {
    %j = arith.addi %i, %c1 : index
    %before = memref.load %a[%i] : memref<?xi32>
    %term = memref.load %b[%i] : memref<?xi32>
    %sum = arith.addi %before, %term : i32
    memref.store %sum, %a[%j] : memref<?xi32>
  } {mr.vectorize = 16}
  return
}
// LAUNCH: grid, grid, one work-item
