multiramp_unit_test(ToolsTest CompareTest.cpp InputsTest.cpp NpyTest.cpp
  NestingScanTest.cpp LINK MultiRampHarness)
