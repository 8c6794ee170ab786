add_subdirectory(ExpandMath)
add_subdirectory(FlattenRamps)
add_subdirectory(InsertChecks)
add_subdirectory(PlanLaunches)
add_subdirectory(Plugin)
add_subdirectory(RequestLanes)
add_subdirectory(Simplify)
add_subdirectory(VectorizeLoops)

multiramp_library(MultiRampPasses MLIR Pipeline.cpp LINK
  MultiRampExpandMath
  MultiRampFlattenRamps
  MultiRampInsertChecks
  MultiRampPlanLaunches
  MultiRampRequestLanes
  MultiRampSimplify
  MultiRampVectorizeLoops
)
