# multiramp_tablegen(TARGET INPUT OUTPUT FLAGS...)
#
# Runs mlir-tblgen on include/multiramp/INPUT for TARGET. The result is included
# as "multiramp/OUTPUT".

find_program(MULTIRAMP_TBLGEN mlir-tblgen
  HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
add_custom_target(multiramp-generated-headers)

function(multiramp_tablegen target input output)
  string(MAKE_C_IDENTIFIER MultiRampGenerate_${output} generator)
  set(input ${PROJECT_SOURCE_DIR}/include/multiramp/${input})
  set(output ${PROJECT_BINARY_DIR}/include/multiramp/${output})
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  set(includes ${PROJECT_SOURCE_DIR}/include ${MLIR_INCLUDE_DIRS})
  list(TRANSFORM includes PREPEND -I)
  add_custom_command(OUTPUT ${output}
    COMMAND ${MULTIRAMP_TBLGEN} ${ARGN} ${includes} ${input}
      -o ${output} -d ${output}.d
    DEPENDS ${input}
    DEPFILE ${output}.d
    VERBATIM)
  add_custom_target(${generator} DEPENDS ${output})
  add_dependencies(${target} ${generator})
  add_dependencies(multiramp-generated-headers ${generator})
endfunction()

# multiramp_pass(NAME SOURCES... [LINK libraries...])
#
# The library MultiRampNAME, for the pass in include/multiramp/Passes/NAME.td.
function(multiramp_pass name)
  multiramp_library(MultiRamp${name} MLIR ${ARGN})
  target_link_libraries(MultiRamp${name} PUBLIC MultiRampIR)
  multiramp_tablegen(MultiRamp${name} Passes/${name}.td Passes/${name}.h.inc
    -gen-pass-decls -name ${name}Group)
endfunction()
