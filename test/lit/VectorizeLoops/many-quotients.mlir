// With this many quotients the dependence test looks only for rational points,
// and so must assume a conflict.
// RUN: ir-opt %s --mr-vectorize-loops 2>&1 | FileCheck %s

// CHECK: remark:
// CHECK-NOT: vector<
func.func @f(%n: index, %x: memref<?xf32> {llvm.noalias}, %y: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %e0 = arith.constant 0 : index
    %d0 = arith.constant 3 : index
    %r0 = arith.remui %i, %d0 : index
    %q0 = arith.divui %i, %d0 : index
    %m0 = arith.muli %e0, %d0 : index
    %e1 = arith.addi %m0, %r0 : index
    %d1 = arith.constant 5 : index
    %r1 = arith.remui %q0, %d1 : index
    %q1 = arith.divui %q0, %d1 : index
    %m1 = arith.muli %e1, %d1 : index
    %e2 = arith.addi %m1, %r1 : index
    %d2 = arith.constant 2 : index
    %r2 = arith.remui %q1, %d2 : index
    %q2 = arith.divui %q1, %d2 : index
    %m2 = arith.muli %e2, %d2 : index
    %e3 = arith.addi %m2, %r2 : index
    %d3 = arith.constant 7 : index
    %r3 = arith.remui %q2, %d3 : index
    %q3 = arith.divui %q2, %d3 : index
    %m3 = arith.muli %e3, %d3 : index
    %e4 = arith.addi %m3, %r3 : index
    %d4 = arith.constant 4 : index
    %r4 = arith.remui %q3, %d4 : index
    %q4 = arith.divui %q3, %d4 : index
    %m4 = arith.muli %e4, %d4 : index
    %e5 = arith.addi %m4, %r4 : index
    %d5 = arith.constant 6 : index
    %r5 = arith.remui %q4, %d5 : index
    %q5 = arith.divui %q4, %d5 : index
    %m5 = arith.muli %e5, %d5 : index
    %e6 = arith.addi %m5, %r5 : index
    %d6 = arith.constant 3 : index
    %r6 = arith.remui %q5, %d6 : index
    %q6 = arith.divui %q5, %d6 : index
    %m6 = arith.muli %e6, %d6 : index
    %e7 = arith.addi %m6, %r6 : index
    %d7 = arith.constant 5 : index
    %r7 = arith.remui %q6, %d7 : index
    %q7 = arith.divui %q6, %d7 : index
    %m7 = arith.muli %e7, %d7 : index
    %e8 = arith.addi %m7, %r7 : index
    %d8 = arith.constant 2 : index
    %r8 = arith.remui %q7, %d8 : index
    %q8 = arith.divui %q7, %d8 : index
    %m8 = arith.muli %e8, %d8 : index
    %e9 = arith.addi %m8, %r8 : index
    %d9 = arith.constant 7 : index
    %r9 = arith.remui %q8, %d9 : index
    %q9 = arith.divui %q8, %d9 : index
    %m9 = arith.muli %e9, %d9 : index
    %e10 = arith.addi %m9, %r9 : index
    %d10 = arith.constant 4 : index
    %r10 = arith.remui %q9, %d10 : index
    %q10 = arith.divui %q9, %d10 : index
    %m10 = arith.muli %e10, %d10 : index
    %e11 = arith.addi %m10, %r10 : index
    %d11 = arith.constant 6 : index
    %r11 = arith.remui %q10, %d11 : index
    %q11 = arith.divui %q10, %d11 : index
    %m11 = arith.muli %e11, %d11 : index
    %e12 = arith.addi %m11, %r11 : index
    %a = memref.load %y[%i] : memref<?xf32>
    memref.store %a, %y[%e12] : memref<?xf32>
  } {mr.vectorize = 16}
  return
}
