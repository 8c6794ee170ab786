include "mlir/Pass/PassBase.td"

def TransformLoopsPass : Pass<"mr-transform-loops"> {
  let summary = "Puts loops in their scheduled order, and proves launches parallel";
  let description = [{
    Interchanges perfectly nested loops as their `mr.schedule` says, and marks
    the loops of each launch `mr.parallel` once that is proved. Where the
    schedule allows it, the proof may rest on a run-time test, with a serial
    copy as the fallback, and accumulations in memory become reductions or
    atomics. A nest whose schedule cannot be proved right stays as it is.
  }];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
