// RUN: ir-opt %s | ir-opt | FileCheck %s
// RUN: ir-opt %s --mlir-print-op-generic | ir-opt | FileCheck %s
// RUN: ir-opt %s --emit-bytecode | ir-opt | FileCheck %s

// CHECK-LABEL: @accesses
func.func @accesses(%A: memref<?x?xf32>, %cell: memref<f32>, %i: index, %m: vector<2x3xi1>) {
  // CHECK: %0 = mr.ramp %arg2 [%arg2, 1] : vector<2x3xindex>
  %r = mr.ramp %i [%i, 1] : vector<2x3xindex>
  // CHECK: %1 = mr.load %arg0[%arg2, %0] mask %arg3 : memref<?x?xf32>[index, vector<2x3xindex>], vector<2x3xf32>
  %v = mr.load %A[%i, %r] mask %m : memref<?x?xf32>[index, vector<2x3xindex>], vector<2x3xf32>
  // CHECK: mr.store %1, %arg0[%0, %arg2] : memref<?x?xf32>[vector<2x3xindex>, index], vector<2x3xf32>
  mr.store %v, %A[%r, %i] : memref<?x?xf32>[vector<2x3xindex>, index], vector<2x3xf32>
  // CHECK: mr.accumulate <add> %1, %arg0[%arg2, %0] mask %arg3 fastmath<reassoc> :
  mr.accumulate <add> %v, %A[%i, %r] mask %m fastmath<reassoc>
      : memref<?x?xf32>[index, vector<2x3xindex>], vector<2x3xf32>
  // CHECK: mr.accumulate atomic <maximumf> %1, %arg1[] : memref<f32>[], vector<2x3xf32>
  mr.accumulate atomic <maximumf> %v, %cell[] : memref<f32>[], vector<2x3xf32>
  return
}

// CHECK-LABEL: @reductions
func.func @reductions(%v: vector<4x8xf32>, %row: vector<8xf32>, %s: f32,
                      %bytes: vector<32xi8>, %sums: vector<8xi32>) {
  // CHECK: mr.reduce <add> %arg0, %arg1 [0] fastmath<reassoc> : vector<4x8xf32> into vector<8xf32>
  %0 = mr.reduce <add> %v, %row [0] fastmath<reassoc> : vector<4x8xf32> into vector<8xf32>
  // CHECK: mr.reduce <mul> %arg0, %arg2 [0, 1] : vector<4x8xf32> into f32
  %1 = mr.reduce <mul> %v, %s [0, 1] : vector<4x8xf32> into f32
  // CHECK: mr.dot unsigned %arg3, %arg3, %arg4 [0] : vector<32xi8> into vector<8xi32>
  %2 = mr.dot unsigned %bytes, %bytes, %sums [0] : vector<32xi8> into vector<8xi32>
  return
}
