# Makes the package in python/multiramp of the build folder, where it can be
# imported. Wheel/ packs it.

execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 3.1 CONFIG REQUIRED)

nanobind_add_module(MultiRampPython NB_DOMAIN multiramp NB_SUPPRESS_WARNINGS NOMINSIZE
  Native/Artifacts.cpp
  Native/Buffers.cpp
  Native/Call.cpp
  Native/Compiler.cpp
  Native/Devices.cpp
  Native/Dispatcher.cpp
  Native/Module.cpp
  Native/Operand.cpp
  Native/Recorder.cpp
  Native/Types.cpp)
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(MultiRampPython PRIVATE MultiRampHeaders)
# Debian puts the headers of its own NumPy among Python's.
target_include_directories(MultiRampPython SYSTEM BEFORE PRIVATE
  ${Python_NumPy_INCLUDE_DIRS})
set_source_files_properties(Native/Module.cpp PROPERTIES
  COMPILE_DEFINITIONS MULTIRAMP_VERSION="${PROJECT_VERSION}")
set(package ${PROJECT_BINARY_DIR}/python/multiramp)
set_target_properties(MultiRampPython PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${package})

# The tools are functions of the extension, so that the wheel holds LLVM once.
foreach(tool Compile Opt Run)
  string(TOLOWER ir-${tool} program)
  add_library(MultiRampPython${tool} OBJECT ../../${program}/${program}.cpp)
  target_compile_definitions(MultiRampPython${tool} PRIVATE main=ir${tool}Main)
  set_target_properties(MultiRampPython${tool} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  get_target_property(libraries ${program} LINK_LIBRARIES)
  target_link_libraries(MultiRampPython${tool} PRIVATE ${libraries})
  list(APPEND roots ${libraries})
  target_sources(MultiRampPython PRIVATE $<TARGET_OBJECTS:MultiRampPython${tool}>
    "$<FILTER:$<TARGET_OBJECTS:${program}>,EXCLUDE,/${program}\\.cpp\\.o$>")
endforeach()

include(StaticLLVM.cmake)
multiramp_link_with_static_llvm(MultiRampPython ${roots})

# Other libraries in the process have LLVMs of their own, which must not see
# ours. Workers run our code until the process ends, so it is never unloaded.
file(CONFIGURE OUTPUT Exports.map CONTENT "{ global: PyInit__native; local: *; };\n")
target_link_options(MultiRampPython PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/Exports.map
  LINKER:-z,nodelete LINKER:--as-needed LINKER:--build-id)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/multiramp multiramp/*.py multiramp/py.typed)
foreach(source ${sources})
  add_custom_command(OUTPUT ${package}/${source}
    COMMAND ${CMAKE_COMMAND} -E copy
      ${CMAKE_CURRENT_SOURCE_DIR}/multiramp/${source} ${package}/${source}
    DEPENDS multiramp/${source})
endforeach()
list(TRANSFORM sources PREPEND ${package}/)

nanobind_add_stub(MultiRampPythonStub MODULE multiramp._native
  OUTPUT ${package}/_native.pyi
  PYTHON_PATH ${PROJECT_BINARY_DIR}/python
  DEPENDS MultiRampPython ${sources})
add_custom_target(multiramp-python ALL)
add_dependencies(multiramp-python MultiRampPythonStub)

include(Licenses.cmake)
