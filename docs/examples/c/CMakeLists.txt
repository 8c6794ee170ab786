add_executable(example-c matmul.c)
target_link_libraries(example-c PRIVATE MultiRamp::C)

foreach(device cpu vulkan)
  multiramp_example_test(ExampleC_${device}
    "product.dsl:1: vectorized[^\n]*\nC = ..10, 13., .28, 40..\nrefused: product.dsl:1:1: [^\n]*argument 1 [^\n]*size 2"
    $<TARGET_FILE:example-c> ${device})
endforeach()
multiramp_validate_vulkan(ExampleC_vulkan)
