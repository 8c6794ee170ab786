# The plugin that `tools/dev lint` loads into clang-tidy, which has the symbols
# that it needs.
add_library(MultiRampTidy MODULE
  Effects.cpp
  EvaluationOrderCheck.cpp
  TraversalScope.cpp)
target_link_libraries(MultiRampTidy PRIVATE MultiRampHeaders)
target_include_directories(MultiRampTidy SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
set_target_properties(MultiRampTidy PROPERTIES PREFIX "")

# All that clang-tidy reads besides the sources.
add_custom_target(multiramp-lint-inputs)
add_dependencies(multiramp-lint-inputs
  MultiRampTidy multiramp-precompiled-headers multiramp-generated-headers)
