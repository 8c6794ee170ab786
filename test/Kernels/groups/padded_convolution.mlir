// A channels-last convolution of bytes, whose border is a branch.
// CASE: rand:5x7x16 rand:3x3x16x32 zeros:5x7x32
// CASE: rand:4x6x3 rand:3x3x3x17 zeros:4x6x17
func.func @padded_convolution(
    %x: memref<?x?x?xi8> {llvm.noalias},
    %w: memref<3x3x?x?xi8> {llvm.noalias},
    %y: memref<?x?x?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %pad = arith.constant 0 : i8
  %height = memref.dim %x, %c0 : memref<?x?x?xi8>
  %width = memref.dim %x, %c1 : memref<?x?x?xi8>
  %ins = memref.dim %x, %c2 : memref<?x?x?xi8>
  %outs = memref.dim %y, %c2 : memref<?x?x?xi32>
  scf.parallel (%i, %j, %o) = (%c0, %c0, %c0) to (%height, %width, %outs) step (%c1, %c1, %c1) {
    %sum = scf.for %di = %c0 to %c3 step %c1 iter_args(%s0 = %zero) -> (i32) {
      %row = scf.for %dj = %c0 to %c3 step %c1 iter_args(%s1 = %s0) -> (i32) {
        %tap = scf.for %c = %c0 to %ins step %c1 iter_args(%s2 = %s1) -> (i32) {
          %i0 = arith.addi %i, %di : index
          %j0 = arith.addi %j, %dj : index
          %i1 = arith.subi %i0, %c1 : index
          %j1 = arith.subi %j0, %c1 : index
          %inRows = arith.cmpi ult, %i1, %height : index
          %inColumns = arith.cmpi ult, %j1, %width : index
          %inside = arith.andi %inRows, %inColumns : i1
          %a = scf.if %inside -> (i8) {
            %v = memref.load %x[%i1, %j1, %c] : memref<?x?x?xi8>
            scf.yield %v : i8
          } else {
            scf.yield %pad : i8
          }
          %b = memref.load %w[%di, %dj, %c, %o] : memref<3x3x?x?xi8>
          %wa = arith.extui %a : i8 to i32
          %wb = arith.extsi %b : i8 to i32
          %ab = arith.muli %wa, %wb : i32
          %t = arith.addi %s2, %ab : i32
          scf.yield %t : i32
        }
        scf.yield %tap : i32
      }
      scf.yield %row : i32
    }
    memref.store %sum, %y[%i, %j, %o] : memref<?x?x?xi32>
  }
  return
}
// LAUNCH: grid
