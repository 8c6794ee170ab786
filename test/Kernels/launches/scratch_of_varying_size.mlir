// Iteration i allocates i + 1 elements, so no slice size fits all.
// CASE: rand:9 zeros:9
func.func @scratch_of_varying_size(%src: memref<?xi32> {llvm.noalias}, %dst: memref<?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = memref.dim %src, %c0 : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %size = arith.addi %i, %c1 : index
    %copy = memref.alloc(%size) : memref<?xi32>
    %prefix = memref.subview %src[0] [%size] [1] : memref<?xi32> to memref<?xi32, strided<[1]>>
    memref.copy %prefix, %copy : memref<?xi32, strided<[1]>> to memref<?xi32>
    %middle = arith.divui %i, %c2 : index
    %v = memref.load %copy[%middle] : memref<?xi32>
    memref.store %v, %dst[%i] : memref<?xi32>
    memref.dealloc %copy : memref<?xi32>
  }
  return
}
// LAUNCH: grid
