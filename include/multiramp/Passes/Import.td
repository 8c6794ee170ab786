include "mlir/Pass/PassBase.td"

def ImportPass : Pass<"mr-import"> {
  let summary = "Spells out what MultiRamp defines and upstream leaves open";
  let description = [{
    A float that is cast to an integer saturates, and NaN gives 0. A shift by
    the width or more gives what shifting one bit at a time would. This pass
    writes both in plain `arith`, except for the parts that a proof of the
    operand's range makes needless. After it, both ops have upstream's meaning.

    Each `cf.assert` becomes an `mr.check`, which `--mr-insert-checks` then places
    as it does its own.
  }];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
