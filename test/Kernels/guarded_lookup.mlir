// A gather under a condition, of words and of floats. The subscripts of the inactive lanes are far out of bounds,
// and an empty table leaves no lane active.
// CASE: below:200:67 rand:100 rand:100 rand:67 rand:67
// CASE: below:2000:131 rand:100 rand:100 rand:131 rand:131
// CASE: rand:67 zeros:0 zeros:0 rand:67 rand:67
func.func @guarded_lookup(%keys: memref<?xi32> {llvm.noalias},
    %words: memref<?xi16> {llvm.noalias}, %floats: memref<?xf32> {llvm.noalias},
    %someWords: memref<?xi16> {llvm.noalias}, %someFloats: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %far = arith.constant 1000000000 : i32
  %n = memref.dim %keys, %c0 : memref<?xi32>
  %size = memref.dim %floats, %c0 : memref<?xf32>
  %limit = arith.index_cast %size : index to i32
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %key = memref.load %keys[%i] : memref<?xi32>
    %exists = arith.cmpi ult, %key, %limit : i32
    %wild = arith.select %exists, %key, %far : i32
    %at = arith.index_cast %wild : i32 to index
    scf.if %exists {
      %word = memref.load %words[%at] : memref<?xi16>
      %float = memref.load %floats[%at] : memref<?xf32>
      memref.store %word, %someWords[%i] : memref<?xi16>
      memref.store %float, %someFloats[%i] : memref<?xf32>
    }
  } {mr.vectorize = 16}
  return
}
// LAUNCH: grid
