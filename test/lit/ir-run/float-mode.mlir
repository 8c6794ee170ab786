// RUN: ir-compile %s --emit=mlir | FileCheck %s --check-prefix=EXACT
// RUN: ir-compile %s --emit=mlir --float-mode=contract | FileCheck %s --check-prefix=CONTRACT
// RUN: ir-opt %s --mr-pipeline='target=host float-mode=reassociate' | FileCheck %s --check-prefix=REASSOCIATE
// RUN: ir-compile %s --emit=mlir --float-mode=fast | FileCheck %s --check-prefix=FAST
// EXACT-NOT: fastmath
// CONTRACT: arith.addf {{.*}} fastmath<contract>
// REASSOCIATE: arith.addf {{.*}} fastmath<reassoc>
// FAST: arith.addf {{.*}} fastmath<reassoc,contract>

// RUN: ir-run %s --check -- 1 2 | FileCheck %s --check-prefix=EQUAL
// RUN: ir-run %s --check --float-mode=fast -- 1 2 | FileCheck %s --check-prefix=WITHIN
// EQUAL: check: equal to the interpreter
// WITHIN: check: within

// RUN: not ir-run %s --float-mode=quick -- 1 2 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: unknown mode 'quick' for --float-mode
// RUN: not ir-compile %s --unchecked --runtime-checks 2>&1 | FileCheck %s --check-prefix=BOTH
// BOTH: --runtime-checks and --unchecked exclude each other

func.func @add(%x: f32, %y: f32) -> f32 {
  %sum = arith.addf %x, %y : f32
  return %sum : f32
}
