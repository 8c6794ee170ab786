// RUN: ir-run %s --entry=by_index --check -- 2 -3
func.func @by_index(%x: f32, %n: index) -> f32 {
  %r = math.fpowi %x, %n : f32, index
  return %r : f32
}

// RUN: ir-run %s --entry=booleans --check -- 1 1
// RUN: ir-run %s --entry=booleans --check -- 0 0
func.func @booleans(%x: i1, %n: i1) -> i1 {
  %r = math.ipowi %x, %n : i1
  return %r : i1
}
