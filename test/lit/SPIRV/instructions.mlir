// What a run on lavapipe cannot show: the promises made to other drivers.

// DEFINE: %{asm} = ir-compile %s --target=vulkan --emit=asm
// RUN: %{asm} --entry=strict | FileCheck %s --check-prefix=STRICT
// RUN: %{asm} --entry=contracted | FileCheck %s --check-prefix=CONTRACTED
// RUN: %{asm} --entry=remainder | FileCheck %s --check-prefix=REMAINDER
// RUN: %{asm} --entry=small | FileCheck %s --check-prefix=SMALL
// RUN: %{asm} --entry=large | FileCheck %s --check-prefix=LARGE
// RUN: %{asm} --entry=wide | FileCheck %s --check-prefix=WIDE
// RUN: %{asm} --entry=bytes | FileCheck %s --check-prefix=BYTES
// RUN: ir-compile %s --target=vulkan --emit=binary --entry=bytes -o %t.spv
// RUN: spirv-val --target-env vulkan1.2 %t.spv

gpu.module @kernels {
  // STRICT-NOT: OpCapability {{Int8|Int16|Float16|Float64}}
  // STRICT:     OpExecutionMode %strict SignedZeroInfNanPreserve 32
  // STRICT:     OpDecorate %[[PRODUCT:[0-9]+]] NoContraction
  // STRICT:     OpDecorate %[[SUM:[0-9]+]] NoContraction
  // STRICT:     %[[PRODUCT]] = OpFMul
  // STRICT:     %[[SUM]] = OpFAdd
  gpu.func @strict(%x: f32, %adds: i1, %out: memref<f32>) kernel {
    %square = arith.mulf %x, %x fastmath<contract> : f32
    %sum = arith.addf %square, %x : f32
    %y = arith.select %adds, %sum, %x : f32
    memref.store %y, %out[] : memref<f32>
    gpu.return
  }

  // CONTRACTED-NOT: OpFMul
  // CONTRACTED:     OpExtInst %float %{{.*}} Fma
  gpu.func @contracted(%x: f32, %out: memref<f32>) kernel {
    %square = arith.mulf %x, %x fastmath<contract> : f32
    %sum = arith.addf %square, %x fastmath<contract> : f32
    memref.store %sum, %out[] : memref<f32>
    gpu.return
  }

  // REMAINDER:      OpSDiv
  // REMAINDER-NEXT: OpIMul
  // REMAINDER-NEXT: OpISub
  gpu.func @remainder(%x: i32, %y: i32, %out: memref<i32>) kernel {
    %r = arith.remsi %x, %y : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // SMALL-NOT: OpIMul %ulong
  // SMALL:     OpIMul %uint
  // SMALL-NOT: OpIMul %ulong
  gpu.func @small(%i: index, %x: f32, %out: memref<1000x1000xf32>) kernel {
    memref.store %x, %out[%i, %i] : memref<1000x1000xf32>
    gpu.return
  }

  // LARGE-NOT: OpIMul %uint
  // LARGE:     OpIMul %ulong
  // LARGE-NOT: OpIMul %uint
  gpu.func @large(%i: index, %x: f32, %out: memref<1000x1000000xf32>) kernel {
    memref.store %x, %out[%i, %i] : memref<1000x1000000xf32>
    gpu.return
  }

  // WIDE: OpLoad %v4float %{{.*}} Aligned 16
  // WIDE: OpStore %{{.*}} Aligned 4
  gpu.func @wide(%i: index, %in: memref<?xf32>, %out: memref<?xf32>) kernel {
    %v = vector.load %in[%i] {alignment = 16} : memref<?xf32>, vector<4xf32>
    vector.store %v, %out[%i] : memref<?xf32>, vector<4xf32>
    gpu.return
  }

  // BYTES:     OpCapability StorageBuffer8BitAccess
  // BYTES-NOT: OpAtomic
  // BYTES:     %[[BYTE:[0-9]+]] = OpConvertUToPtr %_ptr_PhysicalStorageBuffer_uchar
  // BYTES:     OpStore %[[BYTE]] %{{.*}} Aligned 1
  gpu.func @bytes(%x: i1, %out: memref<65536xi1>) kernel {
    %i = gpu.thread_id x
    memref.store %x, %out[%i] : memref<65536xi1>
    gpu.return
  }
}
