// The loads overlap along both outer loops, and the inner one never runs.
// RUN: ir-run %s --check -- rand:9x9x4 zeros:8x8x4
func.func @empty_columns(%a: memref<9x9x4xf32> {llvm.noalias},
                         %b: memref<8x8x4xf32> {llvm.noalias}) {
  affine.for %y = 0 to 8 {
    affine.for %x = 0 to 8 {
      affine.for %c = 0 to -1 {
        %here = affine.load %a[%y, %x, %c] : memref<9x9x4xf32>
        %below = affine.load %a[%y + 1, %x, %c] : memref<9x9x4xf32>
        %beside = affine.load %a[%y, %x + 1, %c] : memref<9x9x4xf32>
        %two = arith.addf %here, %below : f32
        %three = arith.addf %two, %beside : f32
        affine.store %three, %b[%y, %x, %c] : memref<8x8x4xf32>
      }
    }
  }
  return
}
