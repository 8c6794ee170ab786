multiramp_pass(RequestLanes
  Candidates.cpp
  RequestLanes.cpp
  LINK MultiRampPlanLaunches)
