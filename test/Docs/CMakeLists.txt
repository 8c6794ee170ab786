cmake_path(GET LLVM_TOOLS_BINARY_DIR PARENT_PATH llvm)
set(trees --build ${PROJECT_BINARY_DIR} --llvm ${llvm})
set(drifted ${CMAKE_CURRENT_SOURCE_DIR}/Drifted)

set(check ${CMAKE_CURRENT_SOURCE_DIR}/check_docs.py ${trees})
if(MULTIRAMP_BUILD_PYTHON)
  list(PREPEND check ${Python_EXECUTABLE})
else()
  list(PREPEND check ${MULTIRAMP_PYTHON})
  list(APPEND check --skip "[$] python ")
endif()
if(MULTIRAMP_SANITIZER)
  # These load our libraries into programs that have no sanitizer.
  list(APPEND check --skip "MultiRampPlugin|libmultiramp")
endif()
add_test(NAME Docs COMMAND ${check})

add_test(NAME DocsCheckSeesDrift COMMAND ${check} ${drifted}/README.md)
set_tests_properties(DocsCheckSeesDrift PROPERTIES PASS_REGULAR_EXPRESSION
  "md:1: [^\n]*passes.*md:3: .*md:9: .*md:14: .*md:20: .*md:25: .*md:28: .*md:33: .*md:34: .*md:35: [^\n]*\n$")

set(generate ${MULTIRAMP_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/generate_docs.py ${trees})
add_custom_target(multiramp-docs COMMAND ${generate} VERBATIM)
add_dependencies(multiramp-docs ir-opt)
add_test(NAME DocsGenerated COMMAND ${generate} --check)

add_test(NAME DocsGeneratedSeesDrift
  COMMAND ${generate} --check --docs ${drifted}/docs)
set_tests_properties(DocsGeneratedSeesDrift PROPERTIES PASS_REGULAR_EXPRESSION
  "dialect.md is out of date.*passes.md is out of date")

# A test that matches a pattern ignores the exit status.
add_test(NAME DocsCheckFails COMMAND ${check} ${drifted}/README.md)
add_test(NAME DocsGeneratedFails COMMAND ${generate} --check --docs ${drifted}/docs)
set_tests_properties(DocsCheckFails DocsGeneratedFails PROPERTIES WILL_FAIL ON)

multiramp_unit_test(DocsSnippets Snippets.cpp LINK MultiRampJIT)
