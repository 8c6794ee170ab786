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
    `fills`, `inlining`, `merging`, `tiles`, `borders`, `channels`, `copies` and
    `blocks`. `launches` and `lanes` are two parts of the last step alone. On a
    GPU, `groups` comes after it, and chooses teams and tiles for the launches
    that are in place.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"\"",
           "A target as ir-compile names it; without one, a CPU with 256-bit "
           "registers">,
    Option<"step", "step", "ScheduleStep", "ScheduleStep::Last",
           "The step to take", [{::llvm::cl::values(
             clEnumValN(ScheduleStep::Overlap, "overlap",
                        "Version on the overlap of arguments"),
             clEnumValN(ScheduleStep::Distribution, "distribution",
                        "Distribute loops"),
             clEnumValN(ScheduleStep::Order, "order",
                        "Interchange loops"),
             clEnumValN(ScheduleStep::Fills, "fills",
                        "Merge a sum with the nest that fills it"),
             clEnumValN(ScheduleStep::Inlining, "inlining",
                        "Inline producers"),
             clEnumValN(ScheduleStep::Merging, "merging",
                        "Merge neighbouring nests"),
             clEnumValN(ScheduleStep::Tiles, "tiles",
                        "Fuse by tiles and wavefronts"),
             clEnumValN(ScheduleStep::Borders, "borders",
                        "Peel borders"),
             clEnumValN(ScheduleStep::Channels, "channels",
                        "Flatten rows of few channels"),
             clEnumValN(ScheduleStep::Copies, "copies",
                        "Give accumulations private copies"),
             clEnumValN(ScheduleStep::Blocks, "blocks",
                        "Block and pack"),
             clEnumValN(ScheduleStep::Last, "last",
                        "Choose requests, launches and lanes"),
             clEnumValN(ScheduleStep::Launches, "launches",
                        "Choose the launches alone"),
             clEnumValN(ScheduleStep::Lanes, "lanes",
                        "Shape the register tiles alone"),
             clEnumValN(ScheduleStep::Groups, "groups",
                        "Choose a GPU's teams and tiles"))}]>,
    Option<"asWritten", "as-written", "bool", "false",
           "Give lanes only to requests, and threads only to parallel loops">,
    Option<"requestLanes", "request-lanes", "bool", "false",
           "First do what --mr-request-lanes does">,
    Option<"explain", "explain", "bool", "false",
           "Give each nest a remark that shows its schedule">
  ];
  let dependentDialects = ["::multiramp::MRDialect"];
}
