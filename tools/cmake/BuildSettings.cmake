# Flags and tools that apply to the whole tree.

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
elseif(NOT LLVM_ENABLE_ASSERTIONS AND NOT CMAKE_BUILD_TYPE STREQUAL Release)
  # An embedder's debug build must not turn on the aborts in MLIR's headers.
  add_compile_definitions(NDEBUG)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(MULTIRAMP_WERROR)
  add_compile_options(-Werror)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # Without a timestamp in it, the precompiled header can be cached.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
  find_program(MULTIRAMP_LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR})
  if(MULTIRAMP_LLD)
    add_link_options(--ld-path=${MULTIRAMP_LLD})
  endif()
elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # It depends on the optimizer, and misjudges std::optional. LLVM turns it off too.
  add_compile_options(-Wno-maybe-uninitialized)
endif()

find_program(MULTIRAMP_CCACHE ccache)
if(PROJECT_IS_TOP_LEVEL AND MULTIRAMP_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Depend mode spares a miss the cost of preprocessing twice.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DEPEND=1
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    ${MULTIRAMP_CCACHE})
endif()
