// RUN: ir-run %s --device=vulkan --check --entry=narrow -- 1 -3 -300 1.5 2.5 7 0.25 zeros:7
// RUN: ir-run %s --device=vulkan --check --entry=many -- iota:2x3x2x3x2 iota:2x3x2x3x2 zeros:2x3x2x3x2

// Several arguments share one word of the push constants.
func.func @narrow(%a: i1, %b: i8, %c: i16, %d: f16, %e: bf16, %f: i64, %g: f64,
                  %out: memref<7xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  scf.parallel (%i) = (%c0) to (%c7) step (%c1) {
    %x = scf.index_switch %i -> f64
    case 0 {
      %0 = arith.uitofp %a : i1 to f64
      scf.yield %0 : f64
    }
    case 1 {
      %0 = arith.sitofp %b : i8 to f64
      scf.yield %0 : f64
    }
    case 2 {
      %0 = arith.sitofp %c : i16 to f64
      scf.yield %0 : f64
    }
    case 3 {
      %0 = arith.extf %d : f16 to f64
      scf.yield %0 : f64
    }
    case 4 {
      %0 = arith.extf %e : bf16 to f64
      scf.yield %0 : f64
    }
    case 5 {
      %0 = arith.sitofp %f : i64 to f64
      scf.yield %0 : f64
    }
    default {
      scf.yield %g : f64
    }
    memref.store %x, %out[%i] : memref<7xf64>
  }
  return
}

// These are too many to push.
!tensor = memref<?x?x?x?x?xf32>
func.func @many(%a: !tensor, %b: !tensor, %out: !tensor) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%c2, %c3) step (%c1, %c1) {
    %x = memref.load %a[%i, %j, %i, %j, %c1] : !tensor
    %y = memref.load %b[%c1, %j, %i, %c2, %i] : !tensor
    %z = arith.mulf %x, %y : f32
    memref.store %z, %out[%i, %c1, %i, %j, %i] : !tensor
  }
  return
}
