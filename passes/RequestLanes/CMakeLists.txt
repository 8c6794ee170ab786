multiramp_pass(RequestLanes
  Candidates.cpp
  RequestLanes.cpp
  LINK MultiRampAnalysis MultiRampPlanLaunches MultiRampSimplify)
