include "mlir/Pass/PassBase.td"

def ImportPass : Pass<"mr-import"> {
  let summary = "Spells out what MultiRamp defines and upstream leaves open";
  let description = [{
    A float that is cast to an integer saturates, and NaN gives 0. A shift by
    the width or more gives what shifting one bit at a time would. This pass
    writes both in plain `arith`, except for the parts that a proof of the
    operand's range makes needless. After it, both ops have upstream's meaning.

    Each `cf.assert` becomes an `mr.check`. If the arguments decide both its
    condition and whether it is reached, it moves to the start of its function.
  }];
  let options = [
    Option<"checked", "checked", "bool", "false",
           "Leave every assertion in its place">,
    Option<"unchecked", "unchecked", "bool", "false",
           "Drop the assertions that the arguments do not decide">
  ];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
