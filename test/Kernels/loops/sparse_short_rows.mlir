// A sparse product whose rows have `length` entries.
// CASE: 5 below:9:45 rand:45 rand:9 zeros:9
// CASE: 21 below:9:63 rand:63 rand:9 zeros:3
// TOLERANCE: 1e-5
func.func @sparse_short_rows(%length: index,
                             %columns: memref<?xi32> {llvm.noalias},
                             %values: memref<?xf32> {llvm.noalias},
                             %x: memref<?xf32> {llvm.noalias},
                             %y: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %y, %c0 : memref<?xf32>
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %n step %c1 {
    %first = arith.muli %i, %length : index
    %end = arith.addi %first, %length : index
    %total = scf.for %k = %first to %end step %c1 iter_args(%sum = %zero) -> f32 {
      %value = memref.load %values[%k] : memref<?xf32>
      %number = memref.load %columns[%k] : memref<?xi32>
      %column = arith.index_cast %number : i32 to index
      %factor = memref.load %x[%column] : memref<?xf32>
      %term = arith.mulf %value, %factor fastmath<reassoc> : f32
      %next = arith.addf %sum, %term fastmath<reassoc> : f32
      scf.yield %next : f32
    } {mr.vectorize = 8}
    memref.store %total, %y[%i] : memref<?xf32>
  }
  return
}
// LAUNCH: grid
