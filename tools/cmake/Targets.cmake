# multiramp_library(NAME [MLIR] SOURCES... [LINK libraries...] [PRECOMPILED name])
# multiramp_executable(NAME [MLIR] SOURCES... [LINK libraries...] [PRECOMPILED name])
#
# MLIR links LLVM and MLIR and reuses the precompiled header. Without it a
# target sees neither, which is what keeps LLVM out of the runtime.
# PRECOMPILED names another precompiled header to use.

add_library(MultiRampHeaders INTERFACE)
target_include_directories(MultiRampHeaders INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})

function(multiramp_configure_target name)
  cmake_parse_arguments(ARG "MLIR" "PRECOMPILED" "LINK" ${ARGN})
  target_sources(${name} PRIVATE ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC MultiRampHeaders ${ARG_LINK})
  if(ARG_MLIR)
    target_link_libraries(${name} PUBLIC MultiRampUpstream)
  endif()
  if(ARG_PRECOMPILED)
    target_precompile_headers(${name} REUSE_FROM ${ARG_PRECOMPILED})
  elseif(ARG_MLIR)
    target_precompile_headers(${name} REUSE_FROM MultiRampPrecompiled)
  endif()
endfunction()

function(multiramp_library name)
  add_library(${name} STATIC)
  multiramp_configure_target(${name} ${ARGN})
endfunction()

function(multiramp_executable name)
  add_executable(${name})
  # A precompiled header fits only code with its own -fPIC, not -fPIE.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Executable.map)
  target_link_options(${name} PRIVATE LINKER:--version-script=${script})
  set_target_properties(${name} PROPERTIES LINK_DEPENDS ${script})
  multiramp_configure_target(${name} ${ARGN})
endfunction()
