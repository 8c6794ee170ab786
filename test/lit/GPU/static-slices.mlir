// A long product with few points and static sizes is cut into slices. They keep
// their tiles, and the launch of the totals has all the points.

// RUN: ir-opt %s --mr-pipeline='target=vulkan float-mode=fast' 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='runs without'
// RUN: ir-run %s --device=vulkan --float-mode=fast --check \
// RUN:   -- rand:32x1024 rand:1024x64 | FileCheck %s --check-prefix=RESULT

// CHECK-COUNT-2: gpu.launch_func
// RESULT: check: within
func.func @product(%x: tensor<32x1024xf32>, %w: tensor<1024x64xf32>) -> tensor<32x64xf32> {
  %zeros = arith.constant dense<0.0> : tensor<32x64xf32>
  %y = linalg.matmul ins(%x, %w : tensor<32x1024xf32>, tensor<1024x64xf32>)
                     outs(%zeros : tensor<32x64xf32>) -> tensor<32x64xf32>
  return %y : tensor<32x64xf32>
}
