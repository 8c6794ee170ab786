# What scikit-build-core runs. It builds the extension, unless MULTIRAMP_BUILD
# names a build that already has it, and installs it with the licences.

cmake_minimum_required(VERSION 3.25)
project(MultiRampWheel LANGUAGES NONE)

if(NOT MULTIRAMP_BUILD)
  set(MULTIRAMP_BUILD ${PROJECT_BINARY_DIR}/build)
  include(ExternalProject)
  ExternalProject_Add(MultiRamp
    SOURCE_DIR ${PROJECT_SOURCE_DIR}/../../../..
    BINARY_DIR ${MULTIRAMP_BUILD}
    CMAKE_ARGS -DMULTIRAMP_BUILD_PYTHON=ON -DMULTIRAMP_BUILD_TESTS=OFF
      -DPython_EXECUTABLE=${Python_EXECUTABLE}
      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
    BUILD_COMMAND ${CMAKE_COMMAND} --build . --target multiramp-python
    BUILD_ALWAYS ON
    USES_TERMINAL_BUILD ON
    INSTALL_COMMAND "")
endif()

set(package ${MULTIRAMP_BUILD}/python/multiramp)
install(FILES ${package}/_native.${SKBUILD_SOABI}.so ${package}/_native.pyi
  DESTINATION multiramp)
install(DIRECTORY ${MULTIRAMP_BUILD}/python/licenses
  DESTINATION ${SKBUILD_METADATA_DIR})
