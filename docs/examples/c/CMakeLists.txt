add_executable(example-c matmul.c)
target_link_libraries(example-c PRIVATE MultiRamp::C)

foreach(device cpu vulkan)
  add_test(NAME ExampleC_${device} COMMAND example-c ${device})
  set_tests_properties(ExampleC_${device} PROPERTIES PASS_REGULAR_EXPRESSION
    "product.dsl:1: vectorized[^\n]*\nC = ..10, 13., .28, 40..\nrefused: argument 1 [^\n]*size 2")
endforeach()
multiramp_validate_vulkan(ExampleC_vulkan)
