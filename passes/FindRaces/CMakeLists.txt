multiramp_pass(FindRaces
  FindRaces.cpp
  Shadow.cpp
  Suspects.cpp
  LINK MultiRampTransforms)
