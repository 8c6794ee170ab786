// CASE: iota:3 zeros:3 zeros:3
func.func @vectors_of_rank_zero(%x: memref<?xf32>, %y: memref<?xf32>, %z: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %element = memref.load %x[%i] : memref<?xf32>
    %ten = arith.constant dense<10.0> : vector<f32>
    %v = vector.insert %element, %ten[] : f32 into vector<f32>
    %fused = vector.fma %v, %ten, %v : vector<f32>
    %later = vector.create_mask %i : vector<i1>
    %always = vector.constant_mask [1] : vector<i1>
    %both = arith.andi %later, %always : vector<i1>
    %chosen = arith.select %both, %fused, %ten : vector<i1>, vector<f32>
    %result = vector.extract %chosen[] : f32 from vector<f32>
    memref.store %result, %y[%i] : memref<?xf32>

    %loaded = vector.load %x[%i] : memref<?xf32>, vector<f32>
    %turned = vector.transpose %loaded, [] : vector<f32> to vector<f32>
    %pair = vector.interleave %turned, %chosen : vector<f32> -> vector<2xf32>
    %three = vector.shuffle %fused, %loaded [1, 0, 0] : vector<f32>, vector<f32>
    %first = vector.reduction <add>, %pair, %result : vector<2xf32> into f32
    %second = vector.reduction <add>, %three, %first : vector<3xf32> into f32
    %alone = vector.to_elements %loaded : vector<f32>
    %third = vector.reduction <add>, %fused, %alone : vector<f32> into f32
    %sum = arith.addf %second, %third : f32
    %packed = vector.from_elements %sum : vector<f32>
    %bits = vector.bitcast %packed : vector<f32> to vector<i32>
    %row = vector.shape_cast %bits : vector<i32> to vector<1xi32>
    %back = vector.shape_cast %row : vector<1xi32> to vector<i32>
    vector.store %back, %z[%i] : memref<?xi32>, vector<i32>
  }
  return
}
// LAUNCH: grid
