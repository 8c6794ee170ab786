include "mlir/Pass/PassBase.td"

def ProveParallelPass : Pass<"mr-prove-parallel"> {
  let summary = "Takes a parallel loop's independence on trust no longer";
  let description = [{
    Works on the output of `--mr-normalize`. A parallel loop that is not proved
    independent is marked `mr.unproved`, so that later passes treat it as they
    do a serial loop: they test for overlap, turn its accumulations into
    reductions, private copies or atomics, or run it in order. Float
    accumulations that its iterations share gain `reassoc`. A loop that has to
    run in order gets a remark.
  }];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
