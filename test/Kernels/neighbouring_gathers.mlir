// Gathers at constant distances, which share one load for each lane: the slope of a curve,
// and the channels of a palette. The subscripts reach both ends of each table.
// CASE: below:9:203 rand:10 rand:9x3 rand:9x4 zeros:203 zeros:203
// CASE: below:1:67 rand:2 rand:1x3 rand:1x4 zeros:67 zeros:67
func.func @neighbouring_gathers(%keys: memref<?xi32> {llvm.noalias}, %curve: memref<?xf32> {llvm.noalias},
    %bytes: memref<?x3xi8> {llvm.noalias}, %words: memref<?x4xi16> {llvm.noalias},
    %slopes: memref<?xf32> {llvm.noalias}, %mixes: memref<?xi16> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %n = memref.dim %keys, %c0 : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %key = memref.load %keys[%i] : memref<?xi32>
    %at = arith.index_cast %key : i32 to index
    %next = arith.addi %at, %c1 : index
    %low = memref.load %curve[%at] : memref<?xf32>
    %high = memref.load %curve[%next] : memref<?xf32>
    %slope = arith.subf %high, %low : f32
    %blue = memref.load %bytes[%at, %c2] : memref<?x3xi8>
    %red = memref.load %bytes[%at, %c0] : memref<?x3xi8>
    %green = memref.load %bytes[%at, %c1] : memref<?x3xi8>
    %purple = arith.subi %red, %blue : i8
    %all = arith.xori %purple, %green : i8
    %wide = arith.extui %all : i8 to i16
    %first = memref.load %words[%at, %c0] : memref<?x4xi16>
    %last = memref.load %words[%at, %c3] : memref<?x4xi16>
    %span = arith.subi %last, %first : i16
    %mix = arith.addi %span, %wide : i16
    memref.store %slope, %slopes[%i] : memref<?xf32>
    memref.store %mix, %mixes[%i] : memref<?xi16>
  } {mr.vectorize = 16}
  return
}
// LAUNCH: grid
