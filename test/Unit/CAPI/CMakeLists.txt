# Every function that the headers declare, as FUNCTION(name).
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/multiramp-c/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(functions)
foreach(header ${headers})
  file(READ ${header} text)
  string(REGEX MATCHALL "mr[A-Z][A-Za-z0-9]*\\(" declared "${text}")
  list(TRANSFORM declared REPLACE "(.*)\\(" "FUNCTION(\\1)\n")
  string(APPEND functions ${declared})
endforeach()
file(CONFIGURE OUTPUT Functions.inc CONTENT "${functions}")

# These see only the shared library, as its users do.
multiramp_unit_test(CAPITests
  ../Allocations.cpp
  BoundaryTest.cpp
  BuilderTest.cpp
  JITTest.cpp
  MistakesTest.cpp
  QueueTest.cpp
  LINK MultiRamp::C)
target_include_directories(CAPITests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
multiramp_validate_vulkan(CAPITests)

add_test(NAME CAPIExports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-exports
  $<TARGET_FILE:MultiRamp::C> ${CMAKE_CURRENT_BINARY_DIR}/Functions.inc)

foreach(first lavapipe multiramp)
  foreach(scope local global)
    set(name TwoLLVMs_${first}_first_${scope})
    add_test(NAME ${name} COMMAND ${MULTIRAMP_PYTHON} -B
      ${CMAKE_CURRENT_SOURCE_DIR}/two_llvms.py $<TARGET_FILE:MultiRamp::C>
      ${first} ${scope})
  endforeach()
endforeach()

add_test(NAME CAPISimulated COMMAND ${PROJECT_BINARY_DIR}/bin/gpu-sim
  $<TARGET_FILE:CAPITests> --gtest_brief=1 --gtest_filter=*/cuda:*/hip)
