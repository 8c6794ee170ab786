multiramp_pass(Schedule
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
  Requests/Candidates.cpp
  Requests/ChooseRequests.cpp
  Requests/RequestLanes.cpp
  Schedule.cpp
  LINK MultiRampMachine MultiRampTransforms)
multiramp_tablegen(MultiRampSchedule Passes/RequestLanes.td
  Passes/RequestLanes.h.inc -gen-pass-decls -name RequestLanesGroup)
