// RUN: ir-compile %s --entry=long_rows --target=icelake-server --emit=llvm | FileCheck %s --check-prefix=LONG
// RUN: ir-compile %s --entry=any_rows --target=icelake-server --emit=asm | FileCheck %s --check-prefix=ANY
// RUN: ir-compile %s --entry=short_rows --target=icelake-server --emit=asm | FileCheck %s --check-prefix=NONE
// RUN: ir-compile %s --entry=little_work --target=icelake-server --emit=asm | FileCheck %s --check-prefix=NONE
// RUN: ir-compile %s --entry=long_rows --target=znver4 --emit=asm | FileCheck %s --check-prefix=NONE
// RUN: ir-compile %s --entry=long_rows --target=x86-64-v3 --emit=asm | FileCheck %s --check-prefix=NONE

// The last rows prefetch past the end of the buffer.
// RUN: ir-run %s --entry=long_rows --check -- rand:12x9 rand:9x131 rand:12x32
// RUN: ir-run %s --entry=any_rows --check -- rand:12x9 rand:9x33 rand:12x32

// NONE-NOT: prefetcht0
// NONE: vmulps
// NONE-NOT: prefetcht0

// Two lines and the last byte, four rows of 524 bytes ahead.
// LONG: [[AHEAD:%.*]] = getelementptr i8, ptr [[ROW:%.*]], i64 2096
// LONG-NEXT: getelementptr i8, ptr [[AHEAD]], i64 0
// LONG-NEXT: @llvm.prefetch
// LONG-NEXT: getelementptr i8, ptr [[AHEAD]], i64 64
// LONG-NEXT: @llvm.prefetch
// LONG-NEXT: getelementptr i8, ptr [[AHEAD]], i64 127
// LONG-NEXT: @llvm.prefetch
// LONG-NEXT: load <16 x float>, ptr [[ROW]]
func.func @long_rows(%A: memref<12x9xf32> {llvm.noalias},
    %B: memref<9x131xf32> {llvm.noalias}, %C: memref<12x32xf32> {llvm.noalias}) {
  affine.for %i = 0 to 12 {
    affine.for %j = 0 to 32 {
      affine.for %r = 0 to 9 {
        %a = affine.load %A[%i, %r] : memref<12x9xf32>
        %b = affine.load %B[%r, %j] : memref<9x131xf32>
        %c = affine.load %C[%i, %j] : memref<12x32xf32>
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        affine.store %sum, %C[%i, %j] : memref<12x32xf32>
      }
    } {mr.vectorize = 32}
  } {mr.vectorize = 6}
  return
}

// ANY-COUNT-3: prefetcht0
// ANY-NOT: prefetcht0
func.func @any_rows(%A: memref<12x9xf32> {llvm.noalias},
    %B: memref<9x?xf32> {llvm.noalias}, %C: memref<12x32xf32> {llvm.noalias}) {
  affine.for %i = 0 to 12 {
    affine.for %j = 0 to 32 {
      affine.for %r = 0 to 9 {
        %a = affine.load %A[%i, %r] : memref<12x9xf32>
        %b = affine.load %B[%r, %j] : memref<9x?xf32>
        %c = affine.load %C[%i, %j] : memref<12x32xf32>
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        affine.store %sum, %C[%i, %j] : memref<12x32xf32>
      }
    } {mr.vectorize = 32}
  } {mr.vectorize = 6}
  return
}

func.func @short_rows(%A: memref<12x9xf32> {llvm.noalias},
    %B: memref<9x33xf32> {llvm.noalias}, %C: memref<12x32xf32> {llvm.noalias}) {
  affine.for %i = 0 to 12 {
    affine.for %j = 0 to 32 {
      affine.for %r = 0 to 9 {
        %a = affine.load %A[%i, %r] : memref<12x9xf32>
        %b = affine.load %B[%r, %j] : memref<9x33xf32>
        %c = affine.load %C[%i, %j] : memref<12x32xf32>
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        affine.store %sum, %C[%i, %j] : memref<12x32xf32>
      }
    } {mr.vectorize = 32}
  } {mr.vectorize = 6}
  return
}

func.func @little_work(%A: memref<12x9xf32> {llvm.noalias},
    %B: memref<9x131xf32> {llvm.noalias}, %C: memref<12x32xf32> {llvm.noalias}) {
  affine.for %i = 0 to 12 {
    affine.for %j = 0 to 32 {
      affine.for %r = 0 to 9 {
        %a = affine.load %A[%i, %r] : memref<12x9xf32>
        %b = affine.load %B[%r, %j] : memref<9x131xf32>
        %c = affine.load %C[%i, %j] : memref<12x32xf32>
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        affine.store %sum, %C[%i, %j] : memref<12x32xf32>
      }
    } {mr.vectorize = 32}
  } {mr.vectorize = 2}
  return
}
