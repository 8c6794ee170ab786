// RUN: ir-compile %s --entry=keep_positive --target=x86-64-v3 --emit=asm | FileCheck %s --check-prefix=HELPER
// RUN: ir-compile %s --entry=keep_positive --target=neoverse-n1 --emit=asm | FileCheck %s --check-prefix=HELPER
// RUN: ir-compile %s --entry=keep_positive --target=x86-64-v4 --emit=asm | FileCheck %s --check-prefix=NATIVE
// RUN: ir-compile %s --entry=halvings --target=x86-64-v3 --emit=llvm | FileCheck %s --check-prefix=CARRIED

// Masks with many runs, and edges that are shorter and longer than a word.
// RUN: ir-run %s --entry=keep_positive --check -- rand:67 rand:67
// RUN: ir-run %s --entry=keep_positive --check -- rand:53 rand:53
// RUN: ir-run %s --entry=keep_positive --check -- iota:21 rand:21
// RUN: ir-run %s --entry=halvings --check -- rand:21

// HELPER: {{callq|bl}} .Lmr.copy_active.1
// NATIVE-NOT: copy_active
// NATIVE: vmovdqu8 {{.*}}{%k
func.func @keep_positive(%src: memref<?xi8> {llvm.noalias}, %dst: memref<?xi8> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i8
  %n = memref.dim %src, %c0 : memref<?xi8>
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %src[%i] : memref<?xi8>
    %keep = arith.cmpi sgt, %x, %two : i8
    scf.if %keep {
      memref.store %x, %dst[%i] : memref<?xi8>
    }
  } {mr.vectorize = 32}
  return
}

// CARRIED-NOT: phi <8 x i1>
// CARRIED: sext <8 x i1>
// CARRIED-NOT: phi <8 x i1>
func.func @halvings(%a: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %a, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%i] : memref<?xi32>
    %count = scf.while (%k = %one) : (i32) -> i32 {
      %rest = arith.shrui %x, %k : i32
      %more = arith.cmpi ugt, %rest, %one : i32
      scf.condition(%more) %k : i32
    } do {
    ^body(%k: i32):
      %next = arith.addi %k, %one : i32
      scf.yield %next : i32
    }
    memref.store %count, %a[%i] : memref<?xi32>
  } {mr.vectorize = 8}
  return
}
