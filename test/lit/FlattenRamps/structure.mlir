// RUN: ir-opt %s --allow-unregistered-dialect --mr-flatten-ramps | FileCheck %s
// RUN: ir-opt %s --allow-unregistered-dialect --mr-flatten-ramps=max-lanes=4 | FileCheck %s --check-prefix=CAPPED

// CHECK-LABEL: @while_and_if
// CHECK: scf.while {{.*}} : (vector<8xi32>, vector<8xi32>, i32) -> (vector<8xi32>, vector<8xi32>)
// CHECK: scf.if {{.*}} -> (vector<8xi32>, vector<8xi32>)
func.func @while_and_if(%start: i32, %flag: i1) -> i32 {
  %zero = arith.constant dense<0> : vector<2x8xi32>
  %end = scf.while (%v = %zero, %limit = %start) : (vector<2x8xi32>, i32) -> vector<2x8xi32> {
    %lane = vector.extract %v[1, 3] : i32 from vector<2x8xi32>
    %more = arith.cmpi slt, %lane, %limit : i32
    scf.condition(%more) %v : vector<2x8xi32>
  } do {
  ^body(%v: vector<2x8xi32>):
    %next = scf.if %flag -> vector<2x8xi32> {
      %one = arith.constant dense<1> : vector<2x8xi32>
      %sum = arith.addi %v, %one : vector<2x8xi32>
      scf.yield %sum : vector<2x8xi32>
    } else {
      scf.yield %v : vector<2x8xi32>
    }
    scf.yield %next, %start : vector<2x8xi32>, i32
  }
  %first = vector.extract %end[0, 0] : i32 from vector<2x8xi32>
  return %first : i32
}

// What a loop does not change is computed before it.
// CHECK-LABEL: @invariant
// CHECK: math.sqrt
// CHECK: scf.for
func.func @invariant(%a: memref<?xf32>, %v: vector<8xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %root = math.sqrt %v : vector<8xf32>
  scf.for %i = %c0 to %n step %c8 {
    %r = mr.ramp %i [1] : vector<8xindex>
    mr.store %root, %a[%r] : memref<?xf32>[vector<8xindex>], vector<8xf32>
  }
  return
}

// Signatures stay, and so do ops that the pass does not know.
// CHECK-LABEL: @unknown_ops(%arg0: vector<2x8xf32>, %arg1: vector<16xi1>, %arg2: vector<[4]xf32>)
// CHECK-COUNT-2: arith.negf {{.*}} vector<8xf32>
// CHECK: vector.mask %arg1 { vector.reduction <add>, %{{.*}} : vector<16xf32> into f32 }
// CHECK: arith.negf %arg2
// CHECK: "test.jump"(%{{.*}})[^bb1] : (vector<2x8xf32>)
func.func @unknown_ops(%v: vector<2x8xf32>, %m: vector<16xi1>, %s: vector<[4]xf32>)
    -> (f32, vector<[4]xf32>, vector<2x8xf32>) {
  %n = arith.negf %v : vector<2x8xf32>
  %flat = vector.shape_cast %n : vector<2x8xf32> to vector<16xf32>
  %sum = vector.mask %m { vector.reduction <add>, %flat : vector<16xf32> into f32 }
      : vector<16xi1> -> f32
  %t = arith.negf %s : vector<[4]xf32>
  "test.jump"(%n)[^next] : (vector<2x8xf32>) -> ()
^next(%w: vector<2x8xf32>):
  %u = arith.addf %w, %n : vector<2x8xf32>
  return %sum, %t, %u : f32, vector<[4]xf32>, vector<2x8xf32>
}

// CHECK-LABEL: @run_time_position
// CHECK: arith.select {{.*}} : vector<8xf32>
func.func @run_time_position(%v: vector<2x8xf32>, %row: index) -> vector<8xf32> {
  %w = vector.extract %v[%row] : vector<8xf32> from vector<2x8xf32>
  return %w : vector<8xf32>
}

// CAPPED-LABEL: gpu.func @kernel
// CAPPED-COUNT-4: vector.store {{.*}} vector<4xi8>
gpu.module @kernels {
  gpu.func @kernel(%a: memref<?xi8>) kernel {
    %i = gpu.thread_id x
    %r = mr.ramp %i [1] : vector<16xindex>
    %v = arith.constant dense<7> : vector<16xi8>
    mr.store %v, %a[%r] : memref<?xi8>[vector<16xindex>], vector<16xi8>
    gpu.return
  }
}
