include "mlir/Pass/PassBase.td"

def NormalizePass : Pass<"mr-normalize"> {
  let summary = "Brings every loop nest to one form";
  let description = [{
    Each counted loop becomes an `scf.for` that counts an `index` from 0 in
    steps of 1, and a parallel loop becomes one such loop for each dimension,
    marked `mr.parallel`. Invariant arithmetic leaves its loops, views that a
    loop makes are folded into their accesses, inductions are computed from the
    counter, and a value that passes to the next iteration through memory
    becomes a carried value. Nothing changes its order.

    In a hand-scheduled kernel, a serial loop without a request stays as it is.
  }];
  let options = [
    Option<"expandCopies", "expand-copies", "bool", "false",
           "Turn each memref.copy into parallel loops">
  ];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
