include "mlir/Pass/PassBase.td"

def ExpandMathPass : Pass<"mr-expand-math"> {
  let summary = "Expands math ops into arithmetic that every target has";
  let description = [{
    Replaces each `math` op and `arith.remf`, on scalars and on vectors, by code
    that calls no library. `f16` and `bf16` are computed in `f32`.

    It leaves `absi`, `ctlz`, `cttz` and `ctpop`, and in `f32` and `f64`: `absf`,
    `copysign`, `sqrt`, and the ops that the options name.
  }];
  let options = [
    Option<"hasFma", "has-fma", "bool", "true",
           "The target has a math.fma that rounds once; if not, none is left "
           "or emitted">,
    Option<"hasRounding", "has-rounding", "bool", "true",
           "The target has math.floor, ceil, trunc and roundeven; if not, they "
           "are expanded too">,
    Option<"hasHalfFma", "has-half-fma", "bool", "false",
           "The target also has math.fma in f16">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}
