// RUN: ir-opt %s --mr-insert-checks | FileCheck %s --implicit-check-not='arith.constant 0.0'

// Only a clear makes the constant 0.0.

// CHECK-LABEL: func @flat(
func.func @flat(%h: index, %w: index, %v: f32) {
  %size = arith.muli %h, %w : index
  %t = memref.alloc(%size) : memref<?xf32>
  affine.parallel (%i, %j) = (0, 0) to (symbol(%h), symbol(%w)) {
    affine.store %v, %t[%i * symbol(%w) + %j] : memref<?xf32>
  }
  affine.parallel (%j, %i) = (0, 0) to (symbol(%w), symbol(%h)) {
    %read = affine.load %t[%i * symbol(%w) + %j] : memref<?xf32>
  }
  return
}

// Two negative sizes have a positive product, and write nothing.
// CHECK-LABEL: func @flat_and_perhaps_empty(
// CHECK: arith.constant 0.0
func.func @flat_and_perhaps_empty(%h: index, %w: index, %v: f32) {
  %size = arith.muli %h, %w : index
  %t = memref.alloc(%size) : memref<?xf32>
  affine.parallel (%i, %j) = (0, 0) to (symbol(%h), symbol(%w)) {
    affine.store %v, %t[%i * symbol(%w) + %j] : memref<?xf32>
  }
  %read = affine.load %t[0] : memref<?xf32>
  return
}

// CHECK-LABEL: func @rows_with_borders(
func.func @rows_with_borders(%h: index, %w: index, %v: f32, %at: index, %c: i1) {
  %wide = affine.apply affine_map<()[w] -> (w + 2)>()[%w]
  %t = memref.alloc(%h, %wide) : memref<?x?xf32>
  affine.for %i = 0 to %h {
    affine.store %v, %t[%i, 0] : memref<?x?xf32>
    affine.for %j = 0 to %w {
      scf.if %c {
        affine.store %v, %t[%i, %j + 1] : memref<?x?xf32>
      } else {
        affine.store %v, %t[%i, %j + 1] : memref<?x?xf32>
      }
    }
    affine.store %v, %t[%i, symbol(%w) + 1] : memref<?x?xf32>
    %read = memref.load %t[%i, %at] : memref<?x?xf32>
  }
  return
}

// CHECK-LABEL: func @next_row(
// CHECK: arith.constant 0.0
func.func @next_row(%v: f32) {
  %t = memref.alloca() : memref<9x4xf32>
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 4 {
      affine.store %v, %t[%i, %j] : memref<9x4xf32>
    }
    %read = affine.load %t[%i + 1, 0] : memref<9x4xf32>
  }
  return
}

// CHECK-LABEL: func @gaps(
// CHECK-COUNT-3: arith.constant 0.0
func.func @gaps(%v: f32, %c: i1, %n: index) {
  %even = memref.alloca() : memref<8xf32>
  %guarded = memref.alloca() : memref<f32>
  %repeated = memref.alloca() : memref<f32>
  affine.for %i = 0 to 8 step 2 {
    affine.store %v, %even[%i] : memref<8xf32>
  }
  scf.if %c {
    memref.store %v, %guarded[] : memref<f32>
  }
  affine.for %i = 0 to %n {
    memref.store %v, %repeated[] : memref<f32>
  }
  %0 = affine.load %even[1] : memref<8xf32>
  %1 = memref.load %guarded[] : memref<f32>
  %2 = memref.load %repeated[] : memref<f32>
  return
}

!local = memref<64xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  // CHECK-LABEL: gpu.func @by_ids(
  gpu.func @by_ids(%v: f32, %at: index) workgroup(%own: !local, %shared: !local) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c64 = arith.constant 64 : index
    %id = gpu.thread_id x
    %items = gpu.block_dim x
    memref.store %v, %own[%id] : !local
    scf.for %k = %id to %c64 step %items {
      memref.store %v, %shared[%k] : !local
    }
    gpu.barrier
    %0 = memref.load %own[%at] : !local
    %1 = memref.load %shared[%at] : !local
    gpu.return
  }

  // The group may have fewer than 64 work-items.
  // CHECK-LABEL: gpu.func @any_group(
  // CHECK: arith.constant 0.0
  // CHECK: scf.for
  // CHECK-COUNT-2: gpu.barrier
  gpu.func @any_group(%v: f32, %at: index) workgroup(%own: !local) kernel {
    %id = gpu.thread_id x
    memref.store %v, %own[%id] : !local
    gpu.barrier
    %0 = memref.load %own[%at] : !local
    gpu.return
  }
}

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @fill(%x: memref<?xf32>, %v: f32, %n: index) kernel {
      %i = gpu.global_id x
      %inside = arith.cmpi ult, %i, %n : index
      scf.if %inside {
        memref.store %v, %x[%i] : memref<?xf32>
      }
      gpu.return
    }
  }

  // The second launch has too few groups, and the third too low a guard.
  // CHECK-LABEL: func @launches(
  // CHECK: memref.alloc
  // CHECK: memref.alloc
  // CHECK: arith.constant 0.0
  // CHECK: memref.alloc
  // CHECK: arith.constant 0.0
  func.func @launches(%x: memref<?xf32>, %v: f32) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %n = memref.dim %x, %c0 : memref<?xf32>
    %enough = arith.ceildivui %n, %c64 : index
    %few = arith.divui %n, %c64 : index
    %a = memref.alloc(%n) : memref<?xf32>
    %b = memref.alloc(%n) : memref<?xf32>
    %c = memref.alloc(%n) : memref<?xf32>
    gpu.launch_func @kernels::@fill blocks in (%enough, %c1, %c1) threads in (%c64, %c1, %c1) args(%a : memref<?xf32>, %v : f32, %n : index)
    gpu.launch_func @kernels::@fill blocks in (%few, %c1, %c1) threads in (%c64, %c1, %c1) args(%b : memref<?xf32>, %v : f32, %n : index)
    gpu.launch_func @kernels::@fill blocks in (%enough, %c1, %c1) threads in (%c64, %c1, %c1) args(%c : memref<?xf32>, %v : f32, %few : index)
    memref.copy %a, %x : memref<?xf32> to memref<?xf32>
    memref.copy %b, %x : memref<?xf32> to memref<?xf32>
    memref.copy %c, %x : memref<?xf32> to memref<?xf32>
    return
  }
}
