// DEFINE: %{compile} = ir-compile %s --emit=asm

gpu.module @kernels {
  // A buffer that nothing writes is read through the read-only cache, and on
  // Vulkan is not coherent, although the kernel has a barrier.
  // RUN: %{compile} --entry=invariant --target=sm_90 | FileCheck %s --check-prefix=CACHED
  // CACHED: ld.global.nc.b32
  // CACHED: bar.sync
  // CACHED: ld.global.b64
  // RUN: %{compile} --entry=invariant --target=vulkan | FileCheck %s --check-prefix=COHERENT \
  // RUN:   --implicit-check-not='OpTypeStruct %float'
  // COHERENT: 0 Coherent
  // COHERENT: OpTypeStruct %double
  gpu.func @invariant(%in: memref<?xf32>, %out: memref<?xf64> {llvm.noalias}) kernel {
    %c0 = arith.constant 0 : index
    %i = gpu.thread_id x
    %x = memref.load %in[%i] : memref<?xf32>
    %wide = arith.extf %x : f32 to f64
    memref.store %wide, %out[%i] : memref<?xf64>
    gpu.barrier
    %first = memref.load %out[%c0] : memref<?xf64>
    gpu.barrier
    memref.store %first, %out[%i] : memref<?xf64>
    gpu.return
  }

  // Here the input may be the output.
  // RUN: %{compile} --entry=may_alias --target=sm_90 | not grep ld.global.nc
  // RUN: %{compile} --entry=may_alias --target=vulkan | FileCheck %s --check-prefix=BOTH
  // BOTH: OpTypeStruct %float
  gpu.func @may_alias(%in: memref<64xf32>, %out: memref<64xi32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %in[%i] : memref<64xf32>
    gpu.barrier
    %whole = arith.fptosi %x : f32 to i32
    memref.store %whole, %out[%i] : memref<64xi32>
    gpu.return
  }

  // RUN: %{compile} --entry=half_fma --target=sm_75 | grep fma.rn.f16
  // RUN: %{compile} --entry=half_fma --target=gfx942 | grep v_fma_f16
  gpu.func @half_fma(%a: f16, %b: f16, %c: f16, %out: memref<f16>) kernel {
    %r = math.fma %a, %b, %c : f16
    memref.store %r, %out[] : memref<f16>
    gpu.return
  }

  // The kernel that may meet fine-grained memory keeps its loop.
  // RUN: %{compile} --entry=add --target=gfx1100 | FileCheck %s --check-prefix=VARIANT
  // VARIANT-LABEL: mr_add:
  // VARIANT: global_atomic_cmpswap
  // VARIANT-LABEL: mr_add.coarse:
  // VARIANT-NOT: cmpswap
  // VARIANT: global_atomic_add_f32
  // RUN: %{compile} --entry=add --target=gfx942 | FileCheck %s --check-prefix=ALWAYS --implicit-check-not=coarse
  // ALWAYS: global_atomic_add_f32
  gpu.func @add(%x: f32, %sums: memref<1024xf32>) kernel {
    %i = gpu.thread_id x
    %old = memref.atomic_rmw addf %x, %sums[%i] : (f32, memref<1024xf32>) -> f32
    gpu.return
  }
}
