// RUN: ir-opt %s --mr-simplify --mr-plan-launches=gpu 2>&1 | FileCheck %s
// RUN: ir-run %s --device=vulkan -- zeros:2x3 1 | FileCheck %s --check-prefix=RESULT

// The innermost loop is independent, but its bound is the launch's own
// variable, so it cannot become a second dimension of the grid.
// CHECK: remark: launch runs as a grid, with induction variable 0 on x
// RESULT: [0, 0, 0, 1, 1, 1]
func.func @triangle(%out: memref<?x?xi32>, %stride: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      scf.for %k = %c0 to %i step %c1 {
        %column = arith.muli %j, %stride : index
        memref.store %one, %out[%i, %column] : memref<?x?xi32>
      }
    }
  }
  return
}
