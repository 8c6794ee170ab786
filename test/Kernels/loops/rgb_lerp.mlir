// Resamples rows of RGB bytes by 3 : 2.
// CASE: rand:3x45x3 zeros:3x29x3
func.func @rgb_lerp(%x: memref<?x?x3xi8> {llvm.noalias},
                    %out: memref<?x?x3xi8> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?x?x3xi8>
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i32
  %scale = arith.constant 1.5 : f32
  %width = memref.dim %out, %c1 : memref<?x?x3xi8>
  scf.parallel (%i, %j, %c) = (%c0, %c0, %c0) to (%n, %width, %c3) step (%c1, %c1, %c1) {
    %number = arith.index_cast %j : index to i32
    %real = arith.sitofp %number : i32 to f32
    %position = arith.mulf %real, %scale : f32
    %whole = arith.fptosi %position : f32 to i32
    %floor = arith.sitofp %whole : i32 to f32
    %weight = arith.subf %position, %floor : f32
    %following = arith.addi %whole, %one : i32
    %left = arith.index_cast %whole : i32 to index
    %right = arith.index_cast %following : i32 to index
    %lowByte = memref.load %x[%i, %left, %c] : memref<?x?x3xi8>
    %highByte = memref.load %x[%i, %right, %c] : memref<?x?x3xi8>
    %low = arith.uitofp %lowByte : i8 to f32
    %high = arith.uitofp %highByte : i8 to f32
    %rise = arith.subf %high, %low : f32
    %part = arith.mulf %weight, %rise : f32
    %mixed = arith.addf %low, %part : f32
    %byte = arith.fptoui %mixed : f32 to i8
    memref.store %byte, %out[%i, %j, %c] : memref<?x?x3xi8>
  } {mr.vectorize = [1, 8, 3]}
  return
}
// LAUNCH: grid
