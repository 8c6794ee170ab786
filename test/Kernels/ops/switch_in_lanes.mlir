// A switch whose case differs from lane to lane, in a scope of its own.
// CASE: rand:37 zeros:37
// CASE: rand:3 zeros:3
func.func @switch_in_lanes(%x: memref<?xi32> {llvm.noalias}, %y: memref<?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %n = memref.dim %x, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %result = memref.alloca_scope -> i32 {
      %v = memref.load %x[%i] : memref<?xi32>
      %case = arith.remui %i, %c5 : index
      %chosen = scf.index_switch %case -> i32
      case 3 {
        %square = arith.muli %v, %v : i32
        scf.yield %square : i32
      }
      case 0 {
        %twice = arith.addi %v, %v : i32
        scf.yield %twice : i32
      }
      default {
        scf.yield %v : i32
      }
      memref.alloca_scope.return %chosen : i32
    }
    memref.store %result, %y[%i] : memref<?xi32>
  } {mr.vectorize = 8}
  return
}
// LAUNCH: grid
