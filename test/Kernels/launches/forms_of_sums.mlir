// A subtraction, an FMA and a guarded sum are reductions too, in carried values
// and in memory.
// CASE: 0 iota:1 iota:1 zeros:
// CASE: 1000 rand:1000 below:9:1000 zeros:
// TOLERANCE: 1e-4
func.func @forms_of_sums(%n: index, %x: memref<?xf32> {llvm.noalias}, %k: memref<?xi32> {llvm.noalias},
                         %debt: memref<i32> {llvm.noalias}) -> (i32, f32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %four = arith.constant 4 : i32
  %zero = arith.constant 0.0 : f32
  %r:3 = scf.for %i = %c0 to %n step %c1 iter_args(%left = %four, %norm = %zero, %large = %four) -> (i32, f32, i32) {
    %v = memref.load %x[%i] : memref<?xf32>
    %w = memref.load %k[%i] : memref<?xi32>
    %less = arith.subi %left, %w : i32
    %more = math.fma %v, %v, %norm fastmath<reassoc> : f32
    %isLarge = arith.cmpi sgt, %w, %four : i32
    %counted = scf.if %isLarge -> i32 {
      %sum = arith.addi %large, %w : i32
      scf.yield %sum : i32
    } else {
      scf.yield %large : i32
    }
    %old = memref.load %debt[] : memref<i32>
    %new = arith.subi %old, %w : i32
    memref.store %new, %debt[] : memref<i32>
    scf.yield %less, %more, %counted : i32, f32, i32
  } {mr.vectorize = 8}
  return %r#0, %r#1, %r#2 : i32, f32, i32
}
// LAUNCH: reducing grid, one work-item
