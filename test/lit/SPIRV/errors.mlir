// DEFINE: %{fails} = not ir-compile %s --target=vulkan
// RUN: %{fails} --emit=binary --entry=rounds 2>&1 | FileCheck %s --check-prefix=OP
// RUN: %{fails} --emit=binary --entry=chooses 2>&1 | FileCheck %s --check-prefix=CHOICE
// RUN: %{fails} --emit=binary --entry=counts 2>&1 | FileCheck %s --check-prefix=ATOMIC
// RUN: %{fails} --emit=llvm --entry=counts 2>&1 | FileCheck %s --check-prefix=LLVM

// LLVM: Vulkan code does not pass through LLVM

gpu.module @kernels {
  gpu.func @rounds(%x: f64, %out: memref<f32>) kernel {
    // OP: errors.mlir:[[@LINE+1]]:{{.*}}'arith.truncf' op
    %y = arith.truncf %x upward : f64 to f32
    memref.store %y, %out[] : memref<f32>
    gpu.return
  }

  gpu.func @chooses(%first: i1, %x: f32, %out: memref<f32>) kernel {
    %own = memref.alloca() : memref<f32>
    // CHOICE: errors.mlir:[[@LINE+1]]:{{.*}}chooses at run time between a private array
    %chosen = arith.select %first, %own, %out : memref<f32>
    memref.store %x, %chosen[] : memref<f32>
    gpu.return
  }

  gpu.func @counts(%x: i8) workgroup(%sum: memref<i8, #gpu.address_space<workgroup>>) kernel {
    // ATOMIC: errors.mlir:[[@LINE+1]]:{{.*}}needs elements of 32 or 64 bits
    %old = memref.atomic_rmw addi %x, %sum[] : (i8, memref<i8, #gpu.address_space<workgroup>>) -> i8
    gpu.return
  }
}
