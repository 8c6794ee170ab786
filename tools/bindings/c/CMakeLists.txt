# It holds all the code that it needs, so that one file serves a foreign
# function interface.
add_library(MultiRampC SHARED
  Arguments.cpp
  Artifact.cpp
  Boundary.cpp
  Builder.cpp
  Core.cpp
  Device.cpp
  JIT.cpp
  Queue.cpp
  Recording.cpp)
target_link_libraries(MultiRampC PRIVATE MultiRampJIT)
set_source_files_properties(Core.cpp PROPERTIES
  COMPILE_DEFINITIONS MULTIRAMP_VERSION="${PROJECT_VERSION}")
set_target_properties(MultiRampC PROPERTIES
  OUTPUT_NAME multiramp
  VERSION ${PROJECT_VERSION}
  SOVERSION 0)
multiramp_export_only(MultiRampC "mr[A-Z]*")
multiramp_public_target(MultiRampC C)
