// RUN: ir-compile %kernels/saxpy.mlir --target=sm_90 | FileCheck %s --check-prefix=SAXPY
// SAXPY: .entry mr_saxpy_launch
// SAXPY: .maxntid 256, 1, 1
// SAXPY: ld.global.nc.v4.b32
// SAXPY: st.global.v4.b32

// RUN: ir-compile %kernels/parallel_sum.mlir --target=sm_90 | FileCheck %s --check-prefix=SUM
// SUM: shfl.sync.idx.b32 {{.*}}, 31, -1;
// SUM: st.shared

// RUN: ir-compile %kernels/matmul_u8_i8.mlir --target=sm_75 | FileCheck %s --check-prefix=DOT
// DOT: dp4a.u32.s32

// RUN: not ir-compile %s --entry=strict --target=sm_60 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: 'sm_60' is too old

// RUN: not ir-compile %s --entry=greedy --target=sm_90 2>&1 | FileCheck %s --check-prefix=LOCAL
// LOCAL: 65536 bytes of local memory, but the most on sm_90 is 49152

// RUN: ir-compile %s --entry=strict --target=sm_90 | FileCheck %s --implicit-check-not=call
gpu.module @kernels {
  // An explicit rounding keeps the assembler from fusing.
  // CHECK: mul.rn.f32
  // CHECK: add.rn.f32
  // CHECK: div.rn.f32
  // CHECK: sqrt.rn.f32
  // CHECK: atom.{{.*}}global.add.u32
  gpu.func @strict(%x: f32, %y: f32, %out: memref<f32>, %count: memref<i32>) kernel {
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %0, %x : f32
    %2 = arith.divf %1, %y : f32
    %3 = math.sqrt %2 : f32
    %4 = math.sin %3 : f32
    memref.store %4, %out[] : memref<f32>
    %one = arith.constant 1 : i32
    %5 = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
    gpu.return
  }

  gpu.func @greedy() workgroup(%tile: memref<128x128xf32, #gpu.address_space<workgroup>>) kernel {
    gpu.return
  }
}
