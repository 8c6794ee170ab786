// A load in the host function is a wait, unless only the return follows it.

// RUN: ir-opt %kernels/normalize.mlir --mr-simplify --mr-plan-launches=gpu 2>/dev/null | FileCheck %s --check-prefix=NORMALIZE
// NORMALIZE-LABEL: func.func @normalize(
// NORMALIZE-NOT: memref.load
// NORMALIZE: return

// RUN: ir-opt %kernels/launches/carried_sum.mlir --mr-simplify --mr-plan-launches=gpu 2>/dev/null | FileCheck %s --check-prefix=CARRIED
// CARRIED-LABEL: func.func @carried_sum(
// CARRIED-NOT: memref.load
// CARRIED: %[[CELLS:.*]]:2 = scf.for {{.*}} -> (memref<i32>, memref<i32>)
// CARRIED-NOT: memref.load
// CARRIED: memref.load %[[CELLS]]#0[]
// CARRIED-NEXT: memref.load %[[CELLS]]#1[]
// CARRIED-NEXT: return

// The residual stays on the device for its square root, which decides a branch.
// RUN: ir-opt %kernels/launches/until_converged.mlir --mr-simplify --mr-plan-launches=gpu 2>/dev/null | FileCheck %s --check-prefix=CONVERGED
// CONVERGED-LABEL: gpu.func @until_converged_serial(
// CONVERGED: math.sqrt
// CONVERGED-LABEL: func.func @until_converged(
// CONVERGED-NOT: memref.load
// CONVERGED: gpu.launch_func @until_converged_kernels::@until_converged_serial
// CONVERGED-NEXT: %[[ROOT:.*]] = memref.load
// CONVERGED-NEXT: arith.cmpf ogt, %[[ROOT]]
// CONVERGED-NOT: memref.load

// RUN: ir-opt %kernels/sum_in_order.mlir --mr-simplify --mr-plan-launches=gpu 2>&1 | FileCheck %s --check-prefix=SERIAL
// SERIAL: remark: runs as one work-item
// SERIAL: gpu.func @sum_in_order_serial({{.*}}known_block_size = array<i32: 1, 1, 1>

// RUN: ir-opt %kernels/parallel_sum.mlir --mr-simplify --mr-plan-launches="gpu shuffles group-size=256" 2>/dev/null | FileCheck %s --check-prefix=SHUFFLES
// SHUFFLES: gpu.func @parallel_sum_launch({{.*}} workgroup(%{{.*}} : memref<8xi32,
// SHUFFLES-COUNT-5: gpu.shuffle xor
// SHUFFLES: gpu.barrier
// SHUFFLES-NOT: gpu.barrier
// SHUFFLES: gpu.return
