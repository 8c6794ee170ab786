// A block with very many functions calls one copy, with the same results.
// RUN: ir-compile %s --emit=llvm | FileCheck %s
// RUN: ir-run %s --check -- 0.5

// CHECK: define internal float @{{.*}}sin(
// CHECK-COUNT-33: call float @{{.*}}sin(
// CHECK-NOT: define
func.func @many(%v0: f32) -> f32 {
  %v1 = math.sin %v0 : f32
  %v2 = math.sin %v1 : f32
  %v3 = math.sin %v2 : f32
  %v4 = math.sin %v3 : f32
  %v5 = math.sin %v4 : f32
  %v6 = math.sin %v5 : f32
  %v7 = math.sin %v6 : f32
  %v8 = math.sin %v7 : f32
  %v9 = math.sin %v8 : f32
  %v10 = math.sin %v9 : f32
  %v11 = math.sin %v10 : f32
  %v12 = math.sin %v11 : f32
  %v13 = math.sin %v12 : f32
  %v14 = math.sin %v13 : f32
  %v15 = math.sin %v14 : f32
  %v16 = math.sin %v15 : f32
  %v17 = math.sin %v16 : f32
  %v18 = math.sin %v17 : f32
  %v19 = math.sin %v18 : f32
  %v20 = math.sin %v19 : f32
  %v21 = math.sin %v20 : f32
  %v22 = math.sin %v21 : f32
  %v23 = math.sin %v22 : f32
  %v24 = math.sin %v23 : f32
  %v25 = math.sin %v24 : f32
  %v26 = math.sin %v25 : f32
  %v27 = math.sin %v26 : f32
  %v28 = math.sin %v27 : f32
  %v29 = math.sin %v28 : f32
  %v30 = math.sin %v29 : f32
  %v31 = math.sin %v30 : f32
  %v32 = math.sin %v31 : f32
  %v33 = math.sin %v32 : f32
  return %v33 : f32
}
