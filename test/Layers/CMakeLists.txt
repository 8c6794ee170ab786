add_test(NAME Layers
  COMMAND ${MULTIRAMP_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.py)
add_test(NAME LayersCheckSeesFaults
  COMMAND ${MULTIRAMP_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/planted_faults.py)
