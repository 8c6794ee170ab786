# The builds of `tools/dev sanitize` and `tools/dev coverage`. They need Clang.

set(MULTIRAMP_SANITIZER "" CACHE STRING
  "address (with UBSan and line coverage) or thread")

if(MULTIRAMP_SANITIZER STREQUAL address)
  # The check of a callee's type reads the bytes before it, which generated code
  # does not have.
  set(flags -fsanitize=address,undefined -fno-sanitize=function -fno-sanitize-recover=all
    -fprofile-instr-generate=${PROJECT_BINARY_DIR}/profiles/%m.profraw)
  add_compile_options(-fcoverage-mapping)
elseif(MULTIRAMP_SANITIZER STREQUAL thread)
  set(flags -fsanitize=thread)
  # Its operator new could not be replaced, as one test does.
  add_link_options(-fno-sanitize-link-c++-runtime)
elseif(MULTIRAMP_SANITIZER)
  message(FATAL_ERROR "MULTIRAMP_SANITIZER must be address or thread")
endif()
if(MULTIRAMP_SANITIZER)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG -gline-tables-only")
  add_compile_options(${flags})
  add_link_options(${flags})
  add_compile_definitions(MULTIRAMP_SANITIZED)
endif()

# multiramp_runs_on_fibers(SOURCE)
#
# For a file that switches stacks, and leaves frames that never return. The
# sanitizers do not track its frames, but still check its other accesses.
function(multiramp_runs_on_fibers source)
  if(MULTIRAMP_SANITIZER STREQUAL address)
    set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS -mllvm -asan-stack=0)
  elseif(MULTIRAMP_SANITIZER STREQUAL thread)
    set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS
      -fno-sanitize-thread-func-entry-exit)
  endif()
endfunction()
