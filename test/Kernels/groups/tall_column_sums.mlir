// Few columns, which are cut into slices and shared by alternating teams.
// CASE: rand:1500x3 rand:3
// CASE: rand:700x45 rand:45
// CASE: rand:0x5 rand:5
func.func @tall_column_sums(
    %x: memref<?x?xf32> {llvm.noalias},
    %y: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %h = memref.dim %x, %c0 : memref<?x?xf32>
  %w = memref.dim %x, %c1 : memref<?x?xf32>
  scf.for %i = %c0 to %h step %c1 {
    scf.for %j = %c0 to %w step %c1 {
      %v = memref.load %x[%i, %j] : memref<?x?xf32>
      %old = memref.load %y[%j] : memref<?xf32>
      %new = arith.addf %old, %v fastmath<reassoc,contract> : f32
      memref.store %new, %y[%j] : memref<?xf32>
    }
  }
  return
}
// LAUNCH: grid
