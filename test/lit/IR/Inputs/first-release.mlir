module {
  func.func @ramp(%arg0: index, %arg1: index) {
    %0 = mr.ramp %arg0 [%arg1, 1] : vector<2x3xindex>
    return
  }
  func.func @load(%arg0: memref<?x?xf32>, %arg1: index, %arg2: index, %arg3: vector<8xi1>) {
    %0 = mr.ramp %arg2 [2] : vector<8xindex>
    %1 = mr.load %arg0[%arg1, %0] mask %arg3 : memref<?x?xf32>[index, vector<8xindex>], vector<8xf32>
    return
  }
  func.func @store(%arg0: memref<?xf32>, %arg1: index, %arg2: vector<8xf32>) {
    %0 = mr.ramp %arg1 [-1] : vector<8xindex>
    mr.store %arg2, %arg0[%0] : memref<?xf32>[vector<8xindex>], vector<8xf32>
    return
  }
  func.func @accumulate(%arg0: memref<?xf32>, %arg1: index, %arg2: vector<4x8xf32>, %arg3: vector<4x8xi1>) {
    %0 = mr.ramp %arg1 [1, 1] : vector<4x8xindex>
    mr.accumulate <add> %arg2, %arg0[%0] fastmath<reassoc> : memref<?xf32>[vector<4x8xindex>], vector<4x8xf32>
    mr.accumulate atomic <add> %arg2, %arg0[%0] mask %arg3 : memref<?xf32>[vector<4x8xindex>], vector<4x8xf32>
    return
  }
  func.func @reduce(%arg0: vector<4x8xf32>, %arg1: vector<8xf32>, %arg2: f32) {
    %0 = mr.reduce <add> %arg0, %arg1 [0] : vector<4x8xf32> into vector<8xf32>
    %1 = mr.reduce <add> %arg0, %arg2 [0, 1] fastmath<reassoc> : vector<4x8xf32> into f32
    return
  }
  func.func @dot(%arg0: vector<32xi8>, %arg1: vector<32xi8>, %arg2: vector<8xi32>) {
    %0 = mr.dot unsigned %arg0, %arg1, %arg2 [0] : vector<32xi8> into vector<8xi32>
    return
  }
  func.func @check(%arg0: index, %arg1: index) {
    %0 = arith.cmpi sge, %arg0, %arg1 : index
    mr.check %0, "size {} is less than {}"(%arg0, %arg1)
    return
  }
  func.func private @body(%arg0: memref<?xf32>, %arg1: index, %arg2: index) {
    return
  }
  func.func @launch(%arg0: memref<?xf32>, %arg1: index, %arg2: index) {
    mr.launch @body(%arg0 : memref<?xf32>) tiles(%arg1) work(%arg2)
    return
  }
  func.func @max_groups() {
    %x, %y, %z = mr.max_groups
    return
  }
  func.func @is_aligned(%arg0: memref<?x?xf32>) {
    %0 = mr.is_aligned %arg0, 16 : memref<?x?xf32>
    return
  }
  gpu.module @kernels {
    gpu.func @subgroup_barrier() kernel {
      mr.subgroup_barrier
      gpu.return
    }
  }
  gpu.module @others {
    gpu.func @subgroup_items(%arg0: memref<?xf32> {mr.alignment = 16 : i64}) kernel attributes {mr.variant} {
      %0 = mr.subgroup_items : index
      gpu.return
    }
  }
  func.func @swap(%arg0: memref<?xi32>, %arg1: index, %arg2: i32, %arg3: i32) {
    %0 = mr.compare_and_swap %arg0[%arg1], %arg2, %arg3 : memref<?xi32>
    return
  }
  func.func @requests(%arg0: index) {
    scf.for %arg1 = %arg0 to %arg0 step %arg0 {
      scf.parallel (%arg2, %arg3) = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) {
        scf.reduce
      } {mr.vectorize = [2, 8]}
    } {mr.vectorize = 4 : i64}
    return
  }
}
