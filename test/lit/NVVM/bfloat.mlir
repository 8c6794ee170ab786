// RUN: gpu-sim ir-run %s --device=cuda --check -- 1077936129 zeros:4
// RUN: gpu-sim ir-run %s --device=hip --check -- 1077936129 zeros:4

// 0x40400001 lies just past a tie of bf16, and on it once rounded to f32.
func.func @convert(%x: i32, %out: memref<4xbf16>) {
  affine.parallel (%i) = (0) to (4) {
    %signs = arith.constant dense<[1, -1, 2, -2]> : vector<4xi32>
    %sign = vector.extract %signs[%i] : i32 from vector<4xi32>
    %y = arith.muli %x, %sign : i32
    %real = arith.sitofp %y : i32 to bf16
    memref.store %real, %out[%i] : memref<4xbf16>
  }
  return
}
