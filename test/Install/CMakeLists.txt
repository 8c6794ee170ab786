if(MULTIRAMP_INSTALL)
  string(REGEX REPLACE "tblgen$" "opt" mlir_opt ${MULTIRAMP_TBLGEN})
  add_test(NAME Install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-installed
    ${PROJECT_BINARY_DIR} ${mlir_opt} "$<CONFIG>")
endif()
add_test(NAME FetchContent COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-fetched)

# Never built. It tells clang-tidy how these files compile.
add_library(MultiRampConsumer OBJECT EXCLUDE_FROM_ALL)
multiramp_configure_target(MultiRampConsumer MLIR
  Consumer/UsesC.cpp
  Consumer/UsesJIT.cpp
  Consumer/UsesPasses.cpp
  Consumer/UsesRuntime.cpp)
