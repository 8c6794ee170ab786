multiramp_library(MultiRampRamp MLIR
  Aliasing.cpp
  Distribution.cpp
  Interval.cpp
  LaneIndex.cpp
  MultiRamp.cpp
  Polynomial.cpp
  Residue.cpp
  Shape.cpp
  Span.cpp)
