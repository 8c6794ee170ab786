// RUN: ir-opt %s --mr-flatten-ramps=vector-bits=128 | FileCheck %s

// Every second element: a[i], a[i + 2], a[i + 4] and a[i + 6].
func.func @evens(%a: memref<?xf32>, %i: index) -> vector<4xf32> {
  %lanes = mr.ramp %i [2] : vector<4xindex>
  %v = mr.load %a[%lanes] : memref<?xf32>[vector<4xindex>], vector<4xf32>
  return %v : vector<4xf32>
}
// CHECK-COUNT-2: vector.load
// CHECK: vector.shuffle {{.*}} [0, 2, 5, 7]
