// Not even the oldest x86-64, with neither fma nor rounding, calls a library.

// RUN: ir-compile %s --target=x86-64 --emit=binary -o %t.o
// RUN: llvm-nm --undefined-only %t.o | count 0

func.func @f(%x: f32, %y: f64) -> (f32, f64) {
  %0 = math.floor %x : f32
  %1 = math.fma %0, %x, %x : f32
  %2 = math.powf %1, %x : f32
  %3 = math.round %y : f64
  %4 = arith.remf %y, %3 : f64
  %5 = math.tan %4 : f64
  return %2, %5 : f32, f64
}
