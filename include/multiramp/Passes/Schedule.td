include "mlir/Pass/PassBase.td"

def SchedulePass : Pass<"mr-schedule"> {
  let summary = "Chooses how each loop runs, and writes that on the loop";
  let description = [{
    Works on the output of `--mr-normalize`. It chooses the launches and the
    order of their dimensions, and then the shape of each register tile: its
    lanes, their order, the remainder loops, and what is unrolled, interleaved
    or sheared. It changes nothing but attributes, and keeps a choice that a
    loop's `mr.schedule` already makes.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"\"",
           "A target as ir-compile names it; without one, a CPU with 256-bit "
           "registers">,
    Option<"requestLanes", "request-lanes", "bool", "false",
           "First do what --mr-request-lanes does">
  ];
  let dependentDialects = ["::multiramp::MRDialect"];
}
