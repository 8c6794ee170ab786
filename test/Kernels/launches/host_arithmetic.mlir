// Scalar code of several types, a loop and a switch, all on the host.
// CASE: 1000 -7 2.5 zeros:12
// CASE: 3 100 -0.0 zeros:12
// CASE: 1 -128 1e30 zeros:12
func.func @host_arithmetic(%n: index, %b: i8, %f: f32, %out: memref<?xi64> {llvm.noalias}) -> (index, i8, f32, i1, i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %three = arith.constant 3 : i8
  %tenth = arith.constant 0.1 : f32
  %power = scf.while (%p = %c1) : (index) -> index {
    %less = arith.cmpi ult, %p, %n : index
    scf.condition(%less) %p : index
  } do {
  ^body(%p: index):
    %twice = arith.shli %p, %c1 : index
    scf.yield %twice : index
  }
  %floor = arith.floordivsi %b, %three : i8
  %rest = arith.remui %b, %three : i8
  %byte = arith.muli %floor, %rest : i8
  %negated = arith.negf %f : f32
  %scaled = arith.mulf %negated, %tenth : f32
  %order = arith.cmpf uge, %scaled, %f : f32
  %case = arith.remui %n, %c3 : index
  %wide = scf.index_switch %case -> i64
  case 0 {
    %signed = arith.extsi %b : i8 to i64
    scf.yield %signed : i64
  }
  case 2 {
    %never = arith.constant 0 : i64
    scf.yield %never : i64
  }
  default {
    %unsigned = arith.extui %b : i8 to i64
    scf.yield %unsigned : i64
  }
  %size = memref.dim %out, %c0 : memref<?xi64>
  %end = arith.minsi %power, %size : index
  scf.parallel (%i) = (%c0) to (%end) step (%c1) {
    memref.store %wide, %out[%i] : memref<?xi64>
  }
  return %power, %byte, %scaled, %order, %wide : index, i8, f32, i1, i64
}
// LAUNCH: grid
