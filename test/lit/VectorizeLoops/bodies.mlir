// RUN: ir-opt %s --mr-vectorize-loops --mr-simplify | FileCheck %s

// CHECK-LABEL: @sum_through_a_branch
// CHECK: scf.for {{.*}} -> (vector<8xi32>)
// CHECK:   arith.select
// CHECK-NOT: nsw
// CHECK: mr.reduce <add> %{{.*}}, %arg1
func.func @sum_through_a_branch(%a: memref<64xi32>, %start: i32) -> i32 {
  %total = affine.for %i = 0 to 64 iter_args(%sum = %start) -> i32 {
    %0 = affine.load %a[%i] : memref<64xi32>
    %1 = arith.cmpi sgt, %0, %start : i32
    %2 = scf.if %1 -> i32 {
      %3 = arith.subi %sum, %0 overflow<nsw> : i32
      scf.yield %3 : i32
    } else {
      scf.yield %sum : i32
    }
    affine.yield %2 : i32
  } {mr.vectorize = 8}
  return %total : i32
}

// CHECK-LABEL: @compare_and_select
// CHECK: mr.reduce <minui>
func.func @compare_and_select(%a: memref<64xi32>, %start: i32) -> i32 {
  %least = affine.for %i = 0 to 64 iter_args(%best = %start) -> i32 {
    %0 = affine.load %a[%i] : memref<64xi32>
    %1 = arith.cmpi ugt, %0, %best : i32
    %2 = arith.select %1, %best, %0 : i32
    affine.yield %2 : i32
  } {mr.vectorize = 8}
  return %least : i32
}

// Inactive lanes give NaN to minnumf, and the lanes of no other kind do.
// CHECK-LABEL: @identities
// CHECK-DAG: arith.constant dense<0x7FC00000> : vector<8xf32>
// CHECK-DAG: arith.constant dense<0xFF800000> : vector<8xf32>
// CHECK-DAG: arith.constant dense<1.000000e+00> : vector<8xf32>
func.func @identities(%a: memref<?xf32>, %n: index, %s: f32) -> (f32, f32, f32) {
  %r:3 = affine.for %i = 0 to %n iter_args(%x = %s, %y = %s, %z = %s) -> (f32, f32, f32) {
    %0 = affine.load %a[%i] : memref<?xf32>
    %1 = arith.minnumf %x, %0 : f32
    %2 = arith.maximumf %0, %y : f32
    %3 = arith.mulf %z, %0 fastmath<reassoc> : f32
    affine.yield %1, %2, %3 : f32, f32, f32
  } {mr.vectorize = 8}
  return %r#0, %r#1, %r#2 : f32, f32, f32
}

// CHECK-LABEL: @atomics
// CHECK: mr.accumulate atomic <maxsi> {{.*}} vector<8xi32>
func.func @atomics(%a: memref<64xi32>, %out: memref<i32>) {
  affine.parallel (%i) = (0) to (64) {
    %0 = affine.load %a[%i] : memref<64xi32>
    %1 = memref.atomic_rmw maxs %0, %out[] : (i32, memref<i32>) -> i32
  } {mr.vectorize = 8}
  return
}

// Without reassoc the sum starts from memory, and so keeps its order.
// CHECK-LABEL: @ordered_sum_in_registers
// CHECK: %[[START:.*]] = mr.load %arg1
// CHECK: %[[SUM:.*]] = scf.for {{.*}} iter_args(%{{.*}} = %[[START]])
// CHECK: mr.store %[[SUM]], %arg1
func.func @ordered_sum_in_registers(%a: memref<99x8xf32> {llvm.noalias}, %out: memref<8xf32>) {
  affine.for %x = 0 to 8 {
    affine.for %y = 0 to 99 {
      %0 = affine.load %a[%y, %x] : memref<99x8xf32>
      %1 = affine.load %out[%x] : memref<8xf32>
      %2 = arith.addf %1, %0 : f32
      affine.store %2, %out[%x] : memref<8xf32>
    }
  } {mr.vectorize = 8}
  return
}

// CHECK-LABEL: @serial_loop_outside_the_nest
// CHECK: scf.if
// CHECK:   %[[START:.*]] = mr.load %arg1
// CHECK:   %[[SUM:.*]] = scf.for {{.*}} iter_args(%{{.*}} = %[[START]])
// CHECK:   mr.store %[[SUM]], %arg1
func.func @serial_loop_outside_the_nest(%a: memref<?x8xf32> {llvm.noalias}, %out: memref<8xf32>, %n: index) {
  affine.for %y = 0 to %n {
    affine.for %x = 0 to 8 {
      %0 = affine.load %a[%y, %x] : memref<?x8xf32>
      %1 = affine.load %out[%x] : memref<8xf32>
      %2 = arith.addf %1, %0 : f32
      affine.store %2, %out[%x] : memref<8xf32>
    } {mr.vectorize = 8}
  }
  return
}

// CHECK-LABEL: @reduced_loop_outside_the_kept_one
// CHECK: %[[PARTS:.*]] = scf.for {{.*}} -> (vector<4x8xi32>)
// CHECK: %[[SUM:.*]] = mr.reduce <add> %[[PARTS]]
// CHECK: mr.accumulate <add> %[[SUM]], %arg1
func.func @reduced_loop_outside_the_kept_one(%a: memref<64x8xi32> {llvm.noalias}, %out: memref<8xi32>) {
  affine.for %y = 0 to 64 {
    affine.for %x = 0 to 8 {
      %0 = affine.load %a[%y, %x] : memref<64x8xi32>
      %1 = affine.load %out[%x] : memref<8xi32>
      %2 = arith.addi %1, %0 : i32
      affine.store %2, %out[%x] : memref<8xi32>
    } {mr.vectorize = 8}
  } {mr.vectorize = 4}
  return
}

// CHECK-LABEL: @scratch
// CHECK: memref.alloca() : memref<3x8xi32>
func.func @scratch(%keys: memref<64xindex>, %out: memref<64xi32> {llvm.noalias}) {
  affine.for %i = 0 to 64 {
    %table = memref.alloca() : memref<3xi32>
    affine.for %k = 0 to 3 {
      %0 = affine.load %out[%i] : memref<64xi32>
      affine.store %0, %table[%k] : memref<3xi32>
    }
    %key = affine.load %keys[%i] : memref<64xindex>
    %1 = memref.load %table[%key] : memref<3xi32>
    affine.store %1, %out[%i] : memref<64xi32>
  } {mr.vectorize = 8}
  return
}

// CHECK-LABEL: @view_for_each_lane
// CHECK-NOT: memref.subview
// CHECK: mr.store {{.*}} : memref<8x4xf32>[vector<8x4xindex>, vector<8x4xindex>]
func.func @view_for_each_lane(%a: memref<8x4xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    %row = memref.subview %a[%i, 0] [1, 4] [1, 1] : memref<8x4xf32> to memref<4xf32, strided<[1], offset: ?>>
    affine.for %j = 0 to 4 {
      affine.store %x, %row[%j] : memref<4xf32, strided<[1], offset: ?>>
    } {mr.vectorize = 4}
  } {mr.vectorize = 8}
  return
}

// CHECK-LABEL: @second_counter
// CHECK: mr.ramp %{{.*}} [-2] : vector<8xindex>
func.func @second_counter(%a: memref<?xf32>, %last: index, %x: f32) {
  %back = arith.constant -2 : index
  affine.for %i = 0 to 64 iter_args(%at = %last) -> index {
    memref.store %x, %a[%at] : memref<?xf32>
    %next = arith.addi %at, %back : index
    affine.yield %next : index
  } {mr.vectorize = 8}
  return
}

// The window's bounds differ from lane to lane, but its length does not.
// CHECK-LABEL: @sliding_window
// CHECK-NOT: mask
// CHECK: return
func.func @sliding_window(%a: memref<?xi32> {llvm.noalias}, %out: memref<64xi32>, %s: i32) {
  affine.for %i = 0 to 64 {
    %sum = affine.for %k = affine_map<(i) -> (i)>(%i) to affine_map<(i) -> (i + 3)>(%i) iter_args(%t = %s) -> i32 {
      %0 = affine.load %a[%k] : memref<?xi32>
      %1 = arith.addi %t, %0 : i32
      affine.yield %1 : i32
    }
    affine.store %sum, %out[%i] : memref<64xi32>
  } {mr.vectorize = 8}
  return
}

// 32-bit subscripts are ramps in the tiles where they do not wrap.
// CHECK-LABEL: @narrow_subscripts
// CHECK: scf.if
// CHECK:   %[[R:.*]] = mr.ramp %{{.*}} [1] : vector<8xindex>
// CHECK:   mr.store %{{.*}}, %arg0[%[[R]]] : memref
// CHECK: } else {
// CHECK:   arith.addi {{.*}} : vector<8xi32>
func.func @narrow_subscripts(%a: memref<?xf32>, %n: index, %shift: i32, %x: f32) {
  affine.for %i = 0 to %n {
    %0 = arith.index_cast %i : index to i32
    %1 = arith.addi %0, %shift : i32
    %2 = arith.index_cast %1 : i32 to index
    memref.store %x, %a[%2] : memref<?xf32>
  } {mr.vectorize = 8}
  return
}

// A load that all lanes share runs only if some lane is active.
// CHECK-LABEL: @shared_load_under_a_mask
// CHECK: %[[ANY:.*]] = mr.reduce <or>
// CHECK: scf.if %[[ANY]]
// CHECK-NEXT: memref.load %arg1
func.func @shared_load_under_a_mask(%keep: memref<8xi1>, %b: memref<?xf32>, %out: memref<8xf32> {llvm.noalias}) {
  affine.for %i = 0 to 8 {
    %0 = affine.load %keep[%i] : memref<8xi1>
    scf.if %0 {
      %1 = affine.load %b[0] : memref<?xf32>
      memref.store %1, %out[%i] : memref<8xf32>
    }
  } {mr.vectorize = 8}
  return
}

// The store is dense along its first loop, but its lanes collide.
// CHECK-LABEL: @last_lane_wins
// CHECK: mr.ramp %c0 [1, 2] : vector<8x4xindex>
func.func @last_lane_wins(%a: memref<?xindex>) {
  affine.for %x = 0 to 8 {
    affine.for %y = 0 to 4 {
      affine.store %y, %a[%x + %y * 2] : memref<?xindex>
    } {mr.vectorize = 4}
  } {mr.vectorize = 8}
  return
}

// CHECK-LABEL: @last_value
// CHECK: %[[BITS:.*]] = mr.reduce <or> {{.*}} vector<8xi32> into i32
// CHECK: arith.bitcast %[[BITS]] : i32 to f32
func.func @last_value(%a: memref<64xf32>, %start: f32) -> f32 {
  %last = affine.for %i = 0 to 64 iter_args(%unread = %start) -> f32 {
    %0 = affine.load %a[%i] : memref<64xf32>
    affine.yield %0 : f32
  } {mr.vectorize = 8}
  return %last : f32
}

// CHECK-LABEL: @tickets
// CHECK-COUNT-4: memref.atomic_rmw addi
// CHECK: mr.store {{.*}} vector<4xi32>
func.func @tickets(%next: memref<i32> {llvm.noalias}, %out: memref<64xi32>, %one: i32) {
  affine.for %i = 0 to 64 {
    %0 = memref.atomic_rmw addi %one, %next[] : (i32, memref<i32>) -> i32
    affine.store %0, %out[%i] : memref<64xi32>
  } {mr.vectorize = 4}
  return
}
