// Operands that are known to be narrow tempt a back end to divide in floats, or in a narrower type.
// CASE: rand:37 rand:37 zeros:37 zeros:37
func.func @divisions_of_few_bits(%xs: memref<?xi32> {llvm.noalias}, %ys: memref<?xi16> {llvm.noalias},
                                 %words: memref<?xi32> {llvm.noalias}, %wide: memref<?xi64> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i16
  %eight = arith.constant 8 : i32
  %three = arith.constant 3 : i64
  %n = memref.dim %xs, %c0 : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = memref.load %xs[%i] : memref<?xi32>
    %any = memref.load %ys[%i] : memref<?xi16>
    %y = arith.ori %any, %one : i16
    %ux = arith.shrui %x, %eight : i32
    %sx = arith.shrsi %x, %eight : i32
    %uy = arith.extui %y : i16 to i32
    %sy = arith.extsi %y : i16 to i32
    %0 = arith.divui %ux, %uy : i32
    %1 = arith.remui %ux, %uy : i32
    %2 = arith.divsi %sx, %sy : i32
    %3 = arith.remsi %sx, %sy : i32
    %4 = arith.xori %0, %1 : i32
    %5 = arith.xori %2, %3 : i32
    %6 = arith.addi %4, %5 : i32
    memref.store %6, %words[%i] : memref<?xi32>

    %wux = arith.extui %ux : i32 to i64
    %wsx = arith.extsi %sx : i32 to i64
    %wx = arith.extsi %x : i32 to i64
    %wsy = arith.extsi %y : i16 to i64
    %7 = arith.divui %wux, %three : i64
    %8 = arith.remsi %wsx, %wsy : i64
    %9 = arith.divsi %wx, %wsy : i64
    %10 = arith.xori %7, %8 : i64
    %11 = arith.addi %9, %10 : i64
    memref.store %11, %wide[%i] : memref<?xi64>
  } {mr.vectorize = 2}
  return
}
// LAUNCH: grid
