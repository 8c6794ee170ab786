add_subdirectory(c)
add_subdirectory(mpi)
add_subdirectory(python)

multiramp_executable(example-batching batching/Main.cpp LINK MultiRampJIT)

add_test(NAME ExampleBatchingOnCpu COMMAND example-batching cpu)
add_test(NAME ExampleBatchingOnVulkan COMMAND example-batching vulkan)
multiramp_validate_vulkan(ExampleBatchingOnVulkan)
set_tests_properties(ExampleBatchingOnVulkan PROPERTIES PASS_REGULAR_EXPRESSION
  "right, dispatches 4, submits 1\n.*right, dispatches 12, submits 1\n")

# The tutorial runs these two, and test/lit/Examples tries the language further.
multiramp_executable(example-matmul matmul/Main.cpp LINK MultiRampJIT)
multiramp_executable(example-arrays
  arrays/Lower.cpp
  arrays/Main.cpp
  arrays/Parse.cpp
  LINK MultiRampJIT)
