// RUN: ir-opt %s --mr-simplify | FileCheck %s
// RUN: ir-run %s --entry=signed --check -- -100 127 2
// RUN: ir-run %s --entry=signed --check --runtime-checks -- -100 127 2
// RUN: ir-run %s --entry=signed --check --device=vulkan -- -100 127 2
// RUN: ir-run %s --entry=unsigned --check -- 100 -1 4

// The step after the last iteration leaves the counter's type.
// CHECK-LABEL: @signed
// CHECK: scf.for {{.*}} : i64 {
// CHECK: arith.trunci %{{.*}} overflow<nsw> : i64 to i8
func.func @signed(%lo: i8, %hi: i8, %step: i8) -> i32 {
  %z = arith.constant 0 : i32
  %r = scf.for %i = %lo to %hi step %step iter_args(%s = %z) -> i32 : i8 {
    %square = arith.muli %i, %i : i8
    %e = arith.extsi %square : i8 to i32
    %n = arith.addi %s, %e : i32
    scf.yield %n : i32
  }
  return %r : i32
}

// CHECK-LABEL: @unsigned
// CHECK-COUNT-3: arith.extui %{{.*}} : i8 to i64
// CHECK: scf.for %{{.*}} : i64 {
func.func @unsigned(%lo: i8, %hi: i8, %step: i8) -> i32 {
  %z = arith.constant 0 : i32
  %r = scf.for unsigned %i = %lo to %hi step %step iter_args(%s = %z) -> i32 : i8 {
    %e = arith.extui %i : i8 to i32
    %n = arith.addi %s, %e : i32
    scf.yield %n : i32
  }
  return %r : i32
}

// CHECK-LABEL: @steps_that_fit
// CHECK: scf.for {{.*}} : i8 {
// CHECK:   scf.for {{.*}} : i8 {
func.func @steps_that_fit(%n: i8, %out: memref<i8>) {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c3 = arith.constant 3 : i8
  %c100 = arith.constant 100 : i8
  scf.for %i = %c0 to %n step %c1 : i8 {
    scf.for %j = %c0 to %c100 step %c3 : i8 {
      %sum = arith.addi %i, %j : i8
      memref.store %sum, %out[] : memref<i8>
    }
  }
  return
}
