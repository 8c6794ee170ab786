add_subdirectory(ExpandMath)
add_subdirectory(FindRaces)
add_subdirectory(FlattenRamps)
add_subdirectory(Import)
add_subdirectory(InsertChecks)
add_subdirectory(Normalize)
add_subdirectory(PlanLaunches)
add_subdirectory(Plugin)
add_subdirectory(ProveParallel)
add_subdirectory(Schedule)
add_subdirectory(Simplify)
add_subdirectory(TransformLoops)
add_subdirectory(VectorizeLoops)

multiramp_library(MultiRampPasses MLIR Pipeline.cpp LINK
  MultiRampExpandMath
  MultiRampFindRaces
  MultiRampFlattenRamps
  MultiRampImport
  MultiRampInsertChecks
  MultiRampNormalize
  MultiRampPlanLaunches
  MultiRampProveParallel
  MultiRampSchedule
  MultiRampSimplify
  MultiRampTransformLoops
  MultiRampVectorizeLoops
)
