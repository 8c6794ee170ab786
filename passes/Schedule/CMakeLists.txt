multiramp_pass(Schedule
  Blocks/Blocks.cpp
  Blocks/Copies.cpp
  Explain.cpp
  Groups/Groups.cpp
  Groups/Teams.cpp
  Groups/Tiles.cpp
  Lanes/Axes.cpp
  Lanes/ChooseLanes.cpp
  Lanes/Fit.cpp
  Lanes/RegisterTile.cpp
  Lanes/Shear.cpp
  Lanes/Unroll.cpp
  Launches/Grids.cpp
  Launches/LoopOrder.cpp
  Launches/Tasks.cpp
  Launches/WorkItems.cpp
  Requests/ChooseRequests.cpp
  Requests/CostModel.cpp
  Requests/Estimate.cpp
  Requests/RequestLanes.cpp
  Requests/TileSearch.cpp
  Schedule.cpp
  Stages/Borders.cpp
  Stages/Channels.cpp
  Stages/Inlining.cpp
  Stages/Merging.cpp
  Stages/Order.cpp
  Stages/Overlap.cpp
  Stages/Tiles.cpp
  LINK MultiRampMachine MultiRampTransforms)
multiramp_tablegen(MultiRampSchedule Passes/RequestLanes.td
  Passes/RequestLanes.h.inc -gen-pass-decls -name RequestLanesGroup)
