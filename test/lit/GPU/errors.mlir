// RUN: split-file %s %t
// RUN: not ir-compile %t/dynamic.mlir --target=vulkan 2>&1 | FileCheck %s --check-prefix=DYNAMIC
// RUN: not ir-compile %t/shared.mlir --target=vulkan 2>&1 | FileCheck %s --check-prefix=SHARED
// RUN: not ir-run %kernels/saxpy.mlir --device=vulkan -- 2 rand:10 rand:5 2>&1 | FileCheck %s --check-prefix=BOUNDS
// RUN: not ir-run %t/points.mlir --device=vulkan -- 4294967296 4294967296 1 2>&1 | FileCheck %s --check-prefix=POINTS
// RUN: ir-run %t/points.mlir --device=vulkan -- 4294967296 4294967296 0 | FileCheck %s --check-prefix=EMPTY

// POINTS: a launch has more than 2^62 points
// EMPTY: result0: index = 1
// DYNAMIC: 'memref.alloc' op is inside a kernel, and so needs a static size
// SHARED: asks for clusters or dynamic shared memory
// BOUNDS: argument 2 has size 5 in dimension 0, but the call needs indices 0 to 9

//--- dynamic.mlir
gpu.module @kernels {
  gpu.func @kernel(%n: index, %x: memref<?xindex>) kernel {
    %i = gpu.thread_id x
    %buffer = memref.alloc(%n) : memref<?xindex>
    memref.store %i, %buffer[%i] : memref<?xindex>
    %j = memref.load %x[%i] : memref<?xindex>
    %v = memref.load %buffer[%j] : memref<?xindex>
    memref.store %v, %x[%i] : memref<?xindex>
    gpu.return
  }
}

//--- shared.mlir
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel() kernel {
      gpu.return
    }
  }
  func.func @main(%n: index, %bytes: i32) {
    gpu.launch_func @kernels::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n)
        dynamic_shared_memory_size %bytes
    return
  }
}

//--- points.mlir
func.func @count(%a: index, %b: index, %c: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = scf.parallel (%i, %j, %k) = (%c0, %c0, %c0) to (%a, %b, %c) step (%c1, %c1, %c1) init (%c1) -> index {
    scf.reduce(%i : index) {
    ^add(%x: index, %y: index):
      %sum = arith.addi %x, %y : index
      scf.reduce.return %sum : index
    }
  }
  return %n : index
}
