include "mlir/Pass/PassBase.td"

def TransformLoopsPass : Pass<"mr-transform-loops"> {
  let summary = "Fuses, reorders, blocks and packs loops as their schedule says";
  let description = [{
    Distributes, inlines, merges, tiles, blocks, packs and interchanges loops as
    their `mr.schedule` says, and builds wavefronts and private copies. It marks
    the loops of each launch `mr.parallel` once that is proved. Where the
    schedule allows it, the proof may rest on a run-time test, with a serial
    copy as the fallback, and accumulations in memory become reductions or
    atomics. A nest whose schedule cannot be proved right stays as it is.
  }];
  let options = [
    Option<"onlyOverlap", "only-overlap", "bool", "false",
           "Only version on the overlap of arguments. Nothing else is safe "
           "before parallel loops are proved">
  ];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
