multiramp_library(MultiRampFrontend MLIR
  Constants.cpp
  Diagnostics.cpp
  Entry.cpp
  NestingScan.cpp
  Parse.cpp
  Signature.cpp
  Validate.cpp
  LINK MultiRampIR MultiRampArtifact)
