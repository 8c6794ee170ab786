multiramp_unit_test(TransformsTests MLIR
  MappingTest.cpp
  LINK MultiRampTransforms)
