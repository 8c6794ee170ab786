include "mlir/Pass/PassBase.td"

def SchedulePass : Pass<"mr-schedule"> {
  let summary = "Chooses how each loop runs, and writes that on the loop";
  let description = [{
    Works on the output of `--mr-normalize`. It changes nothing but attributes,
    and keeps a choice that a loop's `mr.schedule` already makes.

    Without a `step` it makes the last choices: lanes for the nests that have no
    request, the launches and the order of their dimensions, and the shape of
    each register tile. The steps before those restructure the loops, so
    `--mr-transform-loops` follows each: `overlap`, `distribution`, `order`,
    `fills`, `inlining`, `merging`, `tiles`, `copies` and `blocks`. `launches`
    and `lanes` are two parts of the last step alone. On a GPU, `groups` comes
    after it, and chooses teams and tiles for the launches that are in place.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"\"",
           "A target as ir-compile names it; without one, a CPU with 256-bit "
           "registers">,
    Option<"step", "step", "std::string", "\"\"", "Take only this step">,
    Option<"asWritten", "as-written", "bool", "false",
           "Give lanes only to requests, and threads only to parallel loops">,
    Option<"requestLanes", "request-lanes", "bool", "false",
           "First do what --mr-request-lanes does">,
    Option<"explain", "explain", "bool", "false",
           "Give each nest a remark that shows its schedule">
  ];
  let dependentDialects = ["::multiramp::MRDialect"];
}
