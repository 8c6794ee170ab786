add_test(NAME LintSeesFaults
  COMMAND ${MULTIRAMP_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/planted_findings.py
    $<TARGET_FILE:MultiRampTidy>)
