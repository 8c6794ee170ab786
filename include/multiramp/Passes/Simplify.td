include "mlir/Pass/PassBase.td"

def SimplifyPass : Pass<"mr-simplify"> {
  let summary = "Folds index arithmetic into ramps, and shuffles into each other";
  let description = [{
    On scalar code it inlines calls and turns `affine` ops and `scf.forall` into
    `scf`, keeping every request. On vector code it folds subscripts into ramps,
    merges and drops dimensions, rotates a stride-1 dimension innermost with one
    transpose, and folds transposes, slices and concatenations. Running it again
    changes nothing.
  }];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
