// One step of attention. Each head is a team, whose members share its scores.
// CASE: rand:3x20 rand:3x45x20 rand:3x45x20 zeros:3x20
// CASE: rand:9x4 rand:9x3x4 rand:9x3x4 zeros:9x4
// TOLERANCE: 1e-5
func.func @attention_heads(
    %q: memref<?x?xf32> {llvm.noalias},
    %k: memref<?x?x?xf32> {llvm.noalias},
    %v: memref<?x?x?xf32> {llvm.noalias},
    %out: memref<?x?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %least = arith.constant 0xFF800000 : f32
  %heads = memref.dim %q, %c0 : memref<?x?xf32>
  %d = memref.dim %q, %c1 : memref<?x?xf32>
  %n = memref.dim %k, %c1 : memref<?x?x?xf32>
  scf.parallel (%h) = (%c0) to (%heads) step (%c1) {
    %scores = memref.alloc(%n) : memref<?xf32>
    %top = scf.for %t = %c0 to %n step %c1 iter_args(%m = %least) -> (f32) {
      %dot = scf.for %i = %c0 to %d step %c1 iter_args(%s = %zero) -> (f32) {
        %a = memref.load %q[%h, %i] : memref<?x?xf32>
        %b = memref.load %k[%h, %t, %i] : memref<?x?x?xf32>
        %p = arith.mulf %a, %b : f32
        %next = arith.addf %s, %p : f32
        scf.yield %next : f32
      }
      memref.store %dot, %scores[%t] : memref<?xf32>
      %next = arith.maxnumf %m, %dot : f32
      scf.yield %next : f32
    }
    %total = scf.for %t = %c0 to %n step %c1 iter_args(%s = %zero) -> (f32) {
      %a = memref.load %scores[%t] : memref<?xf32>
      %b = arith.subf %a, %top : f32
      %e = math.exp %b : f32
      memref.store %e, %scores[%t] : memref<?xf32>
      %next = arith.addf %s, %e fastmath<reassoc,contract> : f32
      scf.yield %next : f32
    }
    scf.for %i = %c0 to %d step %c1 {
      %sum = scf.for %t = %c0 to %n step %c1 iter_args(%s = %zero) -> (f32) {
        %a = memref.load %scores[%t] : memref<?xf32>
        %b = memref.load %v[%h, %t, %i] : memref<?x?x?xf32>
        %p = arith.mulf %a, %b : f32
        %next = arith.addf %s, %p : f32
        scf.yield %next : f32
      }
      %mean = arith.divf %sum, %total : f32
      memref.store %mean, %out[%h, %i] : memref<?x?xf32>
    }
    memref.dealloc %scores : memref<?xf32>
  }
  return
}
// LAUNCH: grid
