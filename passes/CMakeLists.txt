add_subdirectory(Simplify)
add_subdirectory(VectorizeLoops)

multiramp_library(MultiRampPasses MLIR Pipeline.cpp LINK
  MultiRampSimplify
  MultiRampVectorizeLoops
)
