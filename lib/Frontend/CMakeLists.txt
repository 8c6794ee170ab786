multiramp_library(MultiRampFrontend MLIR
  BytecodeScan.cpp
  Constants.cpp
  Diagnostics.cpp
  Entry.cpp
  Foreign.cpp
  ModuleScan.cpp
  NestingScan.cpp
  Parse.cpp
  Signature.cpp
  Validate.cpp
  LINK MultiRampIR MultiRampArtifact)
