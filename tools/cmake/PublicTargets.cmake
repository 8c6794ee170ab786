# What find_package and FetchContent offer, under the same names.

multiramp_shared_library(Runtime)
if(NOT MULTIRAMP_BUILD_COMPILER)
  return()
endif()

# Paths stand for MLIR's targets, so that a user need not find its package.
multiramp_shared_library(Passes)
get_target_property(mlir_library MLIR LOCATION)
get_target_property(llvm_library LLVM LOCATION)
target_link_libraries(MultiRampPassesShared INTERFACE
  ${mlir_library} ${llvm_library})
target_include_directories(MultiRampPassesShared SYSTEM INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})

multiramp_shared_library(JIT BESIDE Runtime Passes)
target_link_libraries(MultiRampJITShared INTERFACE MultiRampRuntimeShared)

foreach(tool ir-compile ir-opt ir-run)
  multiramp_public_target(${tool} ${tool})
endforeach()
