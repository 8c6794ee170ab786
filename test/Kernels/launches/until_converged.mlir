// Two buffers change places until the square root of a residual is small.
// CASE: 0.25 rand:1
// CASE: 0.25 rand:700
func.func @until_converged(%tolerance: f32, %x: memref<?xf32> {llvm.noalias}) -> (i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32
  %n = memref.dim %x, %c0 : memref<?xf32>
  %spare = memref.alloc(%n) : memref<?xf32>
  %r:3 = scf.while (%from = %x, %to = %spare, %rounds = %none)
      : (memref<?xf32>, memref<?xf32>, i32) -> (memref<?xf32>, memref<?xf32>, i32) {
    %residual = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> f32 {
      %v = memref.load %from[%i] : memref<?xf32>
      %next = arith.mulf %v, %half : f32
      memref.store %next, %to[%i] : memref<?xf32>
      %size = math.absf %next : f32
      scf.reduce(%size : f32) {
      ^top(%a: f32, %b: f32):
        %c = arith.maximumf %a, %b : f32
        scf.reduce.return %c : f32
      }
    } {mr.vectorize = 8}
    %root = math.sqrt %residual : f32
    %large = arith.cmpf ogt, %root, %tolerance : f32
    %count = arith.addi %rounds, %one : i32
    scf.condition(%large) %to, %from, %count : memref<?xf32>, memref<?xf32>, i32
  } do {
  ^body(%from: memref<?xf32>, %to: memref<?xf32>, %rounds: i32):
    scf.yield %from, %to, %rounds : memref<?xf32>, memref<?xf32>, i32
  }
  memref.dealloc %spare : memref<?xf32>
  return %r#2 : i32
}
// LAUNCH: grid, reducing grid, one work-item
