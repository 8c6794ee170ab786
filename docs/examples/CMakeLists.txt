# Passes if the command prints `pattern` and exits with 0. CTest ignores the
# status of a test that has a pattern, so the status is made part of the output.
function(multiramp_example_test name pattern)
  add_test(NAME ${name} COMMAND sh -c [["$@" && echo "status 0"]] sh ${ARGN})
  set_tests_properties(${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "${pattern}.*status 0\n$")
endfunction()

add_subdirectory(c)
add_subdirectory(mpi)
if(MULTIRAMP_BUILD_PYTHON)
  add_subdirectory(python)
endif()

multiramp_executable(example-batching batching/Main.cpp LINK MultiRampJIT)

add_test(NAME ExampleBatchingOnCpu COMMAND example-batching cpu)
multiramp_example_test(ExampleBatchingOnVulkan
  "right, dispatches 4, submits 1\n.*right, dispatches 12, submits 1\n"
  $<TARGET_FILE:example-batching> vulkan)
multiramp_validate_vulkan(ExampleBatchingOnVulkan)

# The tutorial runs these two, and test/lit/Examples tries the language further.
multiramp_executable(example-matmul matmul/Main.cpp LINK MultiRampJIT)
multiramp_executable(example-arrays
  arrays/Lower.cpp
  arrays/Main.cpp
  arrays/Parse.cpp
  LINK MultiRampJIT)
