# The libraries that users link. They are shared, so that a user needs none of
# our dependencies' headers or CMake packages. The tools and the tests link the
# static libraries that these are made from.

# Installed files find LLVM where the build did, and each other side by side.
# The build tree uses the same paths, so nothing is rewritten at install time.
function(multiramp_set_rpath target)
  set_target_properties(${target} PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "${ARGN}"
    INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# multiramp_export_only(TARGET PATTERN)
#
# Hides each symbol of a shared library whose mangled name does not match.
#
# The variables in which MLIR caches the identity of a trait stay visible, so
# that a process has one of each. A private copy would be initialized from the
# trait's name, which GCC and Clang spell differently: to code from the other
# compiler than libMLIR's, no op would be a terminator or a constant.
function(multiramp_export_only target pattern)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  set(type_ids "_ZZN4mlir6detail14TypeIDResolver*; _ZGVZN4mlir6detail14TypeIDResolver*")
  file(CONFIGURE OUTPUT ${script}
    CONTENT "{ global: ${pattern}; ${type_ids}; local: *; };\n")
  # MLIR keeps pointers into a library, and workers run its code: never unload.
  target_link_options(${target} PRIVATE LINKER:--version-script=${script}
    LINKER:-Bsymbolic-functions LINKER:-z,nodelete LINKER:--as-needed
    LINKER:--gc-sections)
  # The JIT's cache is keyed by it.
  target_link_options(${target} PRIVATE LINKER:--build-id)
  set_target_properties(${target} PROPERTIES
    LINK_DEPENDS ${script}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  multiramp_set_rpath(${target} $ORIGIN)
endfunction()

# Sets `result` to `root` and all our static libraries that it links.
function(multiramp_find_parts result root)
  set(pending ${root})
  set(parts)
  while(pending)
    list(POP_FRONT pending library)
    if(NOT library MATCHES "^MultiRamp" OR library IN_LIST parts)
      continue()
    endif()
    get_target_property(type ${library} TYPE)
    if(type STREQUAL STATIC_LIBRARY)
      list(APPEND parts ${library})
      get_target_property(linked ${library} LINK_LIBRARIES)
      list(APPEND pending ${linked})
    endif()
  endwhile()
  set(${result} ${parts} PARENT_SCOPE)
endfunction()

# multiramp_public_target(TARGET NAME)
#
# Offers TARGET as MultiRamp::NAME, in this build and once installed.
function(multiramp_public_target target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY MULTIRAMP_PUBLIC_TARGETS ${target})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(MultiRamp::${name} ALIAS ${target})
    multiramp_set_rpath(${target})
    return()
  endif()
  add_library(MultiRamp::${name} ALIAS ${target})
  target_include_directories(${target} SYSTEM INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endfunction()

# multiramp_shared_library(NAME [BESIDE NAME...])
#
# MultiRamp::NAME, with all the code of the static library MultiRampNAME and of
# those that it links, less what the shared libraries BESIDE it already hold.
function(multiramp_shared_library name)
  cmake_parse_arguments(ARG "" "" "BESIDE" ${ARGN})
  set(target MultiRamp${name}Shared)
  multiramp_find_parts(parts MultiRamp${name})
  add_library(${target} SHARED)
  foreach(other ${ARG_BESIDE})
    multiramp_find_parts(taken MultiRamp${other})
    list(REMOVE_ITEM parts ${taken})
    target_link_libraries(${target} PRIVATE MultiRamp${other}Shared)
  endforeach()
  list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
  target_sources(${target} PRIVATE ${parts})
  # The archives come last, so they add only the libraries that they need.
  target_link_libraries(${target} PRIVATE MultiRamp${name})
  target_compile_features(${target} INTERFACE cxx_std_20)
  # The layout of C++ structs may change with each minor version.
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME MultiRamp${name}
    LINKER_LANGUAGE CXX
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  multiramp_export_only(${target} "*9multiramp*")
  multiramp_public_target(${target} ${name})
endfunction()
