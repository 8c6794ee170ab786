// RUN: ir-compile %kernels/saxpy.mlir --target=gfx942 | FileCheck %s --check-prefix=SAXPY
// SAXPY: global_load_dwordx4
// SAXPY: global_store_dwordx4

// RUN: ir-compile %kernels/parallel_sum.mlir --target=gfx1100 | FileCheck %s --check-prefix=SUM
// SUM: ds_bpermute_b32
// SUM: s_barrier

// RUN: ir-compile %kernels/matmul_u8_i8.mlir --target=gfx90a | FileCheck %s --check-prefix=DOT
// RUN: ir-compile %kernels/matmul_u8_i8.mlir --target=gfx1100 | FileCheck %s --check-prefix=MIXED
// DOT: v_dot4{{c?}}_i32_i8
// MIXED: v_dot4_i32_iu8

// RUN: ir-compile %S/../SPIRV/atomics.mlir --target=gfx1100 --emit=binary -o %t.co
// RUN: ir-compile %S/../SPIRV/views.mlir --target=gfx942 --emit=binary -o %t.co

// RUN: not ir-compile %s --target=gfx803 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: 'gfx803' is not supported

// The kernel reads the grid's shape where the metadata has the driver put it.
// RUN: ir-compile %s --target=gfx942 --emit=llvm > %t.text
// RUN: ir-compile %s --target=gfx942 --emit=asm >> %t.text
// RUN: FileCheck %s --input-file=%t.text
// CHECK:      getelementptr i8, ptr addrspace(4) %{{.*}}, i64 8
// CHECK-NEXT: load i32
// CHECK:      getelementptr i8, ptr addrspace(4) %{{.*}}, i64 14
// CHECK-NEXT: load i16
// CHECK:      .offset: 8{{[[:space:]]+}}.size: 4{{[[:space:]]+}}.value_kind: hidden_block_count_x
// CHECK:      .offset: 16{{[[:space:]]+}}.size: 4{{[[:space:]]+}}.value_kind: hidden_block_count_z
// CHECK:      .offset: 22{{[[:space:]]+}}.size: 2{{[[:space:]]+}}.value_kind: hidden_group_size_y
gpu.module @kernels {
  gpu.func @shape(%out: memref<index>) kernel {
    %groups = gpu.grid_dim z
    %items = gpu.block_dim y
    %product = arith.muli %groups, %items : index
    memref.store %product, %out[] : memref<index>
    gpu.return
  }
}
