// A schedule in the input must wait until its parallel loop is proved. Here the
// iterations depend on each other, so the interchange is refused.
// RUN: ir-run %s --check -- rand:9x9
func.func @unproved(%a: memref<9x9xi32>) {
  affine.parallel (%i, %j) = (0, 0) to (8, 8) {
    %x = affine.load %a[%i, %j + 1] : memref<9x9xi32>
    affine.store %x, %a[%i + 1, %j] : memref<9x9xi32>
  } {mr.schedule = [{launch, order = 1}, {launch, order = 0}]}
  return
}
