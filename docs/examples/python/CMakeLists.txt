set(run ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python
  ${Python_EXECUTABLE} -B)
foreach(device cpu vulkan)
  multiramp_example_test(ExamplePythonProduct_${device} "agrees with NumPy"
    ${run} ${CMAKE_CURRENT_SOURCE_DIR}/product.py ${device})
  multiramp_example_test(ExamplePythonBuilder_${device} " 5. 13.*refused at line 14"
    ${run} ${CMAKE_CURRENT_SOURCE_DIR}/row_norms.py ${device})
endforeach()
multiramp_validate_vulkan(ExamplePythonProduct_vulkan)
multiramp_validate_vulkan(ExamplePythonBuilder_vulkan)
