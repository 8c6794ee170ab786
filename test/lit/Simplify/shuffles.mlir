// RUN: ir-opt %s --mr-simplify > %t && FileCheck %s < %t
// RUN: ir-opt %t --mr-simplify | diff - %t

// compose-transposes
// CHECK-LABEL: @transposes_compose
// CHECK-NEXT: vector.transpose %arg0, [1, 0, 2]
// CHECK-NEXT: return
func.func @transposes_compose(%v: vector<2x3x4xf32>) -> vector<3x2x4xf32> {
  %0 = vector.transpose %v, [1, 2, 0] : vector<2x3x4xf32> to vector<3x4x2xf32>
  %1 = vector.transpose %0, [0, 2, 1] : vector<3x4x2xf32> to vector<3x2x4xf32>
  return %1 : vector<3x2x4xf32>
}

// sink-transpose
// CHECK-LABEL: @transposes_cancel_across_arithmetic
// CHECK-NEXT: %[[S:.*]] = vector.broadcast %arg1 : f32 to vector<2x3xf32>
// CHECK-NEXT: %[[P:.*]] = arith.mulf %arg0, %[[S]]
// CHECK-NEXT: return %[[P]]
func.func @transposes_cancel_across_arithmetic(%v: vector<2x3xf32>, %x: f32) -> vector<2x3xf32> {
  %0 = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %1 = vector.broadcast %x : f32 to vector<3x2xf32>
  %2 = arith.mulf %0, %1 : vector<3x2xf32>
  %3 = vector.transpose %2, [1, 0] : vector<3x2xf32> to vector<2x3xf32>
  return %3 : vector<2x3xf32>
}

// slice-of-shuffle and shuffle-is-slice
// CHECK-LABEL: @slices_of_a_concatenation
// CHECK-DAG: %[[FIRST:.*]] = vector.extract_strided_slice %arg0 {offsets = [1], sizes = [2]
// CHECK-DAG: %[[SECOND:.*]] = vector.extract_strided_slice %arg1 {offsets = [1], sizes = [2]
// CHECK-DAG: %[[ACROSS:.*]] = vector.shuffle %arg0, %arg1 [3, 4]
// CHECK: return %[[FIRST]], %[[SECOND]], %[[ACROSS]], %arg1
func.func @slices_of_a_concatenation(%a: vector<4xi32>, %b: vector<4xi32>)
    -> (vector<2xi32>, vector<2xi32>, vector<2xi32>, vector<4xi32>) {
  %c = vector.shuffle %a, %b [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xi32>, vector<4xi32>
  %0 = vector.extract_strided_slice %c {offsets = [1], sizes = [2], strides = [1]} : vector<8xi32> to vector<2xi32>
  %1 = vector.extract_strided_slice %c {offsets = [5], sizes = [2], strides = [1]} : vector<8xi32> to vector<2xi32>
  %2 = vector.extract_strided_slice %c {offsets = [3], sizes = [2], strides = [1]} : vector<8xi32> to vector<2xi32>
  %3 = vector.extract_strided_slice %c {offsets = [4], sizes = [4], strides = [1]} : vector<8xi32> to vector<4xi32>
  return %0, %1, %2, %3 : vector<2xi32>, vector<2xi32>, vector<2xi32>, vector<4xi32>
}

// slice-of-insert and slice-of-slice
// CHECK-LABEL: @slices_of_an_insert
// CHECK-DAG: %[[INSIDE:.*]] = vector.extract_strided_slice %arg1 {offsets = [0, 1], sizes = [2, 2]
// CHECK-DAG: %[[OUTSIDE:.*]] = vector.extract_strided_slice %arg0 {offsets = [0, 1], sizes = [2, 2]
// CHECK-DAG: %[[PART:.*]] = vector.extract_strided_slice %arg1 {offsets = [0, 0], sizes = [2, 1]
// CHECK-DAG: %[[REST:.*]] = vector.extract_strided_slice %arg0 {offsets = [0, 3], sizes = [2, 2]
// CHECK-DAG: %[[ACROSS:.*]] = vector.insert_strided_slice %[[PART]], %[[REST]] {offsets = [0, 1]
// CHECK: return %[[INSIDE]], %[[OUTSIDE]], %[[ACROSS]]
func.func @slices_of_an_insert(%a: vector<2x8xi32>, %b: vector<2x4xi32>)
    -> (vector<2x2xi32>, vector<2x2xi32>, vector<2x2xi32>) {
  %c = vector.insert_strided_slice %b, %a {offsets = [0, 4], strides = [1, 1]} : vector<2x4xi32> into vector<2x8xi32>
  %d = vector.extract_strided_slice %c {offsets = [0, 1], sizes = [2, 7], strides = [1, 1]} : vector<2x8xi32> to vector<2x7xi32>
  %0 = vector.extract_strided_slice %d {offsets = [0, 4], sizes = [2, 2], strides = [1, 1]} : vector<2x7xi32> to vector<2x2xi32>
  %1 = vector.extract_strided_slice %d {offsets = [0, 0], sizes = [2, 2], strides = [1, 1]} : vector<2x7xi32> to vector<2x2xi32>
  %2 = vector.extract_strided_slice %d {offsets = [0, 2], sizes = [2, 2], strides = [1, 1]} : vector<2x7xi32> to vector<2x2xi32>
  return %0, %1, %2 : vector<2x2xi32>, vector<2x2xi32>, vector<2x2xi32>
}

// compose-shuffles
// CHECK-LABEL: @interleave_and_back
// CHECK-NEXT: return %arg1
func.func @interleave_and_back(%a: vector<2xi32>, %b: vector<2xi32>) -> vector<2xi32> {
  %0 = vector.shuffle %a, %b [0, 2, 1, 3] : vector<2xi32>, vector<2xi32>
  %1 = vector.shuffle %0, %0 [1, 3] : vector<4xi32>, vector<4xi32>
  return %1 : vector<2xi32>
}
