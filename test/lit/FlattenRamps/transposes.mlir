// Only shuffles are kept for the check, so that it can count them.
// RUN: ir-opt %s --mr-flatten-ramps=vector-bits=128 | grep -E 'func|shuffle|memref\.' \
// RUN:   | FileCheck %s --check-prefix=B128 --implicit-check-not=shuffle --implicit-check-not=memref.
// RUN: ir-opt %s --mr-flatten-ramps | grep -E 'func|shuffle|memref\.' \
// RUN:   | FileCheck %s --check-prefix=B256 --implicit-check-not=shuffle --implicit-check-not=memref.
// RUN: ir-opt %s --mr-flatten-ramps=vector-bits=512 | grep -E 'func|shuffle|memref\.' \
// RUN:   | FileCheck %s --check-prefix=B512 --implicit-check-not=shuffle --implicit-check-not=memref.

// n registers of n lanes take n log n shuffles.
// B128-LABEL: @bytes
// B128-COUNT-128: shuffle
// B256-LABEL: @bytes
// B256-COUNT-80: shuffle
// B512-LABEL: @bytes
// B512-COUNT-80: shuffle
func.func @bytes(%a: memref<?xi8> {llvm.noalias}, %b: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %r = mr.ramp %c0 [256, 1] : vector<32x16xindex>
  %s = mr.ramp %c0 [1, 256] : vector<32x16xindex>
  %v = mr.load %a[%r] : memref<?xi8>[vector<32x16xindex>], vector<32x16xi8>
  mr.store %v, %b[%s] : memref<?xi8>[vector<32x16xindex>], vector<32x16xi8>
  return
}

// B128-LABEL: @words
// B128-COUNT-96: shuffle
// B256-LABEL: @words
// B256-COUNT-64: shuffle
// B512-LABEL: @words
// B512-COUNT-64: shuffle
func.func @words(%a: memref<?xi16> {llvm.noalias}, %b: memref<?xi16>) {
  %c0 = arith.constant 0 : index
  %r = mr.ramp %c0 [256, 1] : vector<16x16xindex>
  %s = mr.ramp %c0 [1, 256] : vector<16x16xindex>
  %v = mr.load %a[%r] : memref<?xi16>[vector<16x16xindex>], vector<16x16xi16>
  mr.store %v, %b[%s] : memref<?xi16>[vector<16x16xindex>], vector<16x16xi16>
  return
}

// B128-LABEL: @floats
// B128-COUNT-128: shuffle
// B256-LABEL: @floats
// B256-COUNT-96: shuffle
// B512-LABEL: @floats
// B512-COUNT-64: shuffle
func.func @floats(%a: memref<?xf32> {llvm.noalias}, %b: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %r = mr.ramp %c0 [256, 1] : vector<16x16xindex>
  %s = mr.ramp %c0 [1, 256] : vector<16x16xindex>
  %v = mr.load %a[%r] : memref<?xf32>[vector<16x16xindex>], vector<16x16xf32>
  mr.store %v, %b[%s] : memref<?xf32>[vector<16x16xindex>], vector<16x16xf32>
  return
}

// One stage stays within 128 bits, and the other moves whole blocks.
// B128-LABEL: @doubles
// B128-COUNT-8: shuffle
// B256-LABEL: @doubles
// B256-NEXT: shuffle {{.*}} [0, 4, 2, 6]
// B256-NEXT: shuffle {{.*}} [1, 5, 3, 7]
// B256-COUNT-2: shuffle
// B256-COUNT-2: shuffle {{.*}} [0, 1, 4, 5]
// B256-COUNT-2: shuffle {{.*}} [2, 3, 6, 7]
// B512-LABEL: @doubles
// B512-COUNT-8: shuffle
func.func @doubles(%a: memref<?xf64> {llvm.noalias}, %b: memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %r = mr.ramp %c0 [256, 1] : vector<4x4xindex>
  %s = mr.ramp %c0 [1, 256] : vector<4x4xindex>
  %v = mr.load %a[%r] : memref<?xf64>[vector<4x4xindex>], vector<4x4xf64>
  mr.store %v, %b[%s] : memref<?xf64>[vector<4x4xindex>], vector<4x4xf64>
  return
}
