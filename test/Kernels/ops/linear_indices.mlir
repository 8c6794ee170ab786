// One counter, split into subscripts and joined in another order.
// CASE: rand:3x5x4 zeros:60
// CASE: rand:2x1x4 zeros:8
func.func @linear_indices(%x: memref<?x?x4xi32> {llvm.noalias}, %y: memref<?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %planes = memref.dim %x, %c0 : memref<?x?x4xi32>
  %rows = memref.dim %x, %c1 : memref<?x?x4xi32>
  %n = memref.dim %y, %c0 : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %at:3 = affine.delinearize_index %i into (%planes, %rows, 4) : index, index, index
    %to = affine.linearize_index [%at#2, %at#0, %at#1] by (4, %planes, %rows) : index
    %v = memref.load %x[%at#0, %at#1, %at#2] : memref<?x?x4xi32>
    memref.store %v, %y[%to] : memref<?xi32>
  } {mr.vectorize = 8}
  return
}
// LAUNCH: one work-item
