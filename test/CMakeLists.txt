find_package(GTest REQUIRED)

# multiramp_unit_test(NAME [MLIR] SOURCES... [LINK libraries...])
function(multiramp_unit_test name)
  multiramp_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

add_subdirectory(lit)
add_subdirectory(Unit)
