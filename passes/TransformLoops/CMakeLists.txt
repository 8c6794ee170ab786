multiramp_pass(TransformLoops
  Blocks/Block.cpp
  Blocks/Pack.cpp
  Blocks/Privatize.cpp
  Order/Distribute.cpp
  Order/Flatten.cpp
  Order/Hold.cpp
  Order/Peel.cpp
  Order/Place.cpp
  Stages/Forward.cpp
  Stages/Inline.cpp
  Stages/Merge.cpp
  Stages/Tile.cpp
  Stages/Wavefront.cpp
  Support.cpp
  TransformLoops.cpp
  Versions.cpp
  LINK MultiRampTransforms)
