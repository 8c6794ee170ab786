foreach(device cpu vulkan)
  add_test(NAME ExamplePython_${device} COMMAND ${MULTIRAMP_PYTHON} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/scale_and_sum.py ${device} $<TARGET_FILE:MultiRamp::C>)
  set_tests_properties(ExamplePython_${device} PROPERTIES PASS_REGULAR_EXPRESSION
    "sum: 980000.0, and NumPy's: 980000.0\nrefused: argument 1 [^\n]*f64")
endforeach()
multiramp_validate_vulkan(ExamplePython_vulkan)
