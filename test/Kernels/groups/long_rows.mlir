// Few rows, which are cut into slices.
// CASE: rand:2x17001 rand:2
// CASE: rand:300x5 rand:300
func.func @long_rows(
    %x: memref<?x?xi32>,
    %y: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %h = memref.dim %x, %c0 : memref<?x?xi32>
  %w = memref.dim %x, %c1 : memref<?x?xi32>
  scf.for %i = %c0 to %h step %c1 {
    scf.for %j = %c0 to %w step %c1 {
      %v = memref.load %x[%i, %j] : memref<?x?xi32>
      %old = memref.load %y[%i] : memref<?xi32>
      %new = arith.addi %old, %v : i32
      memref.store %new, %y[%i] : memref<?xi32>
    }
  }
  return
}
// LAUNCH: grid
