// RUN: ir-opt %s --split-input-file --verify-diagnostics | ir-opt --split-input-file | FileCheck %s

func.func private @body(%x: memref<?xf32>, %first: index, %last: index) {
  return
}

// CHECK-LABEL: func @host
func.func @host(%ok: i1, %n: index, %x: memref<?xf32>) {
  // CHECK: mr.check %arg0, "needs {}"(%arg1)
  mr.check %ok, "needs {}"(%n)
  // CHECK: mr.launch @body(%arg2 : memref<?xf32>) tiles(%arg1) work(%arg1)
  mr.launch @body(%x : memref<?xf32>) tiles(%n) work(%n)
  // CHECK: mr.max_groups
  %gx, %gy, %gz = mr.max_groups
  // CHECK: mr.is_aligned %arg2, 16 : memref<?xf32>
  %wide = mr.is_aligned %x, 16 : memref<?xf32>
  return
}

// CHECK-LABEL: gpu.func @kernel
gpu.module @kernels {
  gpu.func @kernel(%x: memref<?xf32>, %a: f32, %b: f32) kernel {
    // CHECK: %[[N:.*]] = mr.subgroup_items : index
    %n = mr.subgroup_items : index
    // CHECK: mr.subgroup_barrier
    mr.subgroup_barrier
    // CHECK: mr.compare_and_swap %arg0[%[[N]]], %arg1, %arg2 : memref<?xf32>
    %old = mr.compare_and_swap %x[%n], %a, %b : memref<?xf32>
    gpu.return
  }
}

// -----

func.func @escaped_brace_is_no_placeholder(%ok: i1, %n: index) {
  // expected-error @below {{needs one value for each}}
  mr.check %ok, "{{}"(%n)
  return
}

// -----

func.func private @body(%first: index) {
  return
}

func.func @wrong_body(%n: index) {
  // expected-error @below {{needs a body of type '(index, index) -> ()'}}
  mr.launch @body() tiles(%n) work(%n)
  return
}

// -----

func.func @missing_index(%x: memref<?xi32>, %a: i32) {
  // expected-error @below {{needs one index for each dimension}}
  %old = mr.compare_and_swap %x[], %a, %a : memref<?xi32>
  return
}
