find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(check Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_docs.py
  --build ${PROJECT_BINARY_DIR})

add_test(NAME Docs COMMAND ${check})

add_test(NAME DocsCheckSeesDrift
  COMMAND ${check} ${CMAKE_CURRENT_SOURCE_DIR}/drifted.md)
set_tests_properties(DocsCheckSeesDrift PROPERTIES PASS_REGULAR_EXPRESSION
  "md:3: .*md:9: .*md:14: .*md:20: .*md:25: [^\n]*\n$")
