set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1)
set(pytest ${Python_EXECUTABLE} -m pytest --quiet -p no:cacheprovider -W error)

# multiramp_python_test(NAME COMMAND...)
function(multiramp_python_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

multiramp_python_test(PythonBuilder ${pytest} test_builder.py test_runtime.py)
multiramp_python_test(PythonJit ${pytest} test_jit.py test_neighbours.py)
multiramp_python_test(PythonJitNumbers ${pytest} test_jit_numbers.py)
multiramp_python_test(PythonJitGenerated ${pytest} test_jit_generated.py)
multiramp_python_test(PythonSimulated
  ${CMAKE_COMMAND} -E env "MULTIRAMP_TEST_DEVICES=cuda hip" ${PROJECT_BINARY_DIR}/bin/gpu-sim
  ${pytest} test_runtime.py -k "cuda or hip")
multiramp_python_test(PythonWorkloads
  ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/bench/python/bench.py --check)
multiramp_python_test(PythonWheel ${Python_EXECUTABLE} check_wheel.py ${PROJECT_BINARY_DIR})
