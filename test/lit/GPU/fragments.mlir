// DEFINE: %{arguments} = -- rand:64x8 0 zeros:64x14
// RUN: gpu-sim ir-run %s --device=cuda --check %{arguments}
// RUN: ir-compile %s --target=sm_80 | FileCheck %s
// CHECK: cp.async.cg.shared.global {{.*}}, 16;
// CHECK: cp.async.wait_all;
// CHECK: bar.sync
// CHECK-DAG: ldmatrix.sync.aligned.m8n8.x4.shared.b16
// CHECK-DAG: ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16
// CHECK-DAG: ldmatrix.sync.aligned.m8n8.x1.shared.b16

// A copy that may be misaligned goes through registers.
// RUN: sed 's/ {mr.alignment = 16}//' %s > %t.unaligned.mlir
// RUN: gpu-sim ir-run %t.unaligned.mlir --device=cuda --check %{arguments}
// RUN: ir-compile %t.unaligned.mlir --target=sm_80 | not grep cp.async

// The interpreter and the simulator both catch a missing wait.
// RUN: sed '/^ *mr.async_wait/d' %s > %t.hasty.mlir
// RUN: not ir-run %t.hasty.mlir --device=interp %{arguments} 2>&1 | FileCheck %s --check-prefix=POISON
// POISON: poison
// RUN: not gpu-sim ir-run %t.hasty.mlir --device=cuda %{arguments} 2>&1 | FileCheck %s --check-prefix=WAIT
// WAIT: a wait is missing

// RUN: not gpu-sim ir-run %s --device=cuda -- rand:64x8 4 zeros:64x14 2>&1 | FileCheck %s --check-prefix=ROW
// RUN: not gpu-sim ir-run %s --device=cuda -- rand:64x8 8 zeros:64x14 2>&1 | FileCheck %s --check-prefix=ROW
// ROW: 'mr.load_fragments' {{.*}} is out of bounds or not aligned to 16 bytes
// RUN: not gpu-sim ir-run %s --device=cuda -- rand:63x8 0 zeros:64x14 2>&1 | FileCheck %s --check-prefix=COPY
// COPY: 'mr.async_copy' is out of bounds

!tile = memref<512xf16, #gpu.address_space<workgroup>>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @deal(%rows: memref<?x8xf16> {mr.alignment = 16}, %shift: index, %out: memref<64x14xf16>)
        workgroup(%tile: !tile) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
      %c0 = arith.constant 0 : index
      %c8 = arith.constant 8 : index
      %c12 = arith.constant 12 : index
      %last = arith.constant 504 : index
      %item = gpu.thread_id x
      %own = arith.muli %item, %c8 : index
      mr.async_copy 8, %rows[%item, %c0], %tile[%own] : memref<?x8xf16>, !tile
      mr.async_wait
      gpu.barrier
      %mirrored = arith.subi %last, %own : index
      %row = arith.addi %mirrored, %shift : index
      %four = mr.load_fragments %tile[%row] : !tile, vector<8xf16>
      %two = mr.load_fragments transposed %tile[%row] : !tile, vector<4xf16>
      %one = mr.load_fragments %tile[%own] : !tile, vector<2xf16>
      vector.store %four, %out[%item, %c0] : memref<64x14xf16>, vector<8xf16>
      vector.store %two, %out[%item, %c8] : memref<64x14xf16>, vector<4xf16>
      vector.store %one, %out[%item, %c12] : memref<64x14xf16>, vector<2xf16>
      gpu.return
    }
  }

  func.func @main(%rows: memref<?x8xf16>, %shift: index, %out: memref<64x14xf16>) {
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    gpu.launch_func @kernels::@deal blocks in (%c1, %c1, %c1) threads in (%c64, %c1, %c1)
        args(%rows : memref<?x8xf16>, %shift : index, %out : memref<64x14xf16>)
    return
  }
}
