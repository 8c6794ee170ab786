multiramp_unit_test(BadInputTests
  AssertionsTest.cpp
  BoundsTest.cpp
  CheckedModeTest.cpp
  LimitsTest.cpp
  NumbersTest.cpp
  Programs.cpp
  RacesTest.cpp
  UnsupportedTest.cpp
  LINK MultiRampHarness MultiRampJIT)

add_test(NAME BadInputSimulated COMMAND ${PROJECT_BINARY_DIR}/bin/gpu-sim
  $<TARGET_FILE:BadInputTests> --gtest_brief=1 --gtest_filter=*/cuda:*/hip)
