foreach(device cpu vulkan)
  multiramp_example_test(ExamplePython_${device}
    "sum: 980000.0, and NumPy's: 980000.0\nrefused: argument 1 [^\n]*f64"
    ${MULTIRAMP_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/scale_and_sum.py
    ${device} $<TARGET_FILE:MultiRamp::C>)
endforeach()
multiramp_validate_vulkan(ExamplePython_vulkan)
