// RUN: ir-opt %s --mr-simplify | FileCheck %s

// a[(2x + lane) / 2], which reads each of four elements twice.
func.func @upsample(%a: memref<?xf32>, %x: index) -> vector<8xf32> {
  %c2 = arith.constant 2 : index
  %two = arith.constant dense<2> : vector<8xindex>
  %base = arith.muli %x, %c2 : index
  %lanes = mr.ramp %base [1] : vector<8xindex>
  %halves = arith.floordivsi %lanes, %two : vector<8xindex>
  %v = mr.load %a[%halves] : memref<?xf32>[vector<8xindex>], vector<8xf32>
  return %v : vector<8xf32>
}
// CHECK: %[[RAMP:.*]] = mr.ramp %arg1 [1] : vector<4xindex>
// CHECK: mr.load %arg0[%[[RAMP]]]
// CHECK: vector.broadcast
