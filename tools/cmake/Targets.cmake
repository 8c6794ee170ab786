# multiramp_library(NAME [MLIR] SOURCES... [LINK libraries...])
# multiramp_executable(NAME [MLIR] SOURCES... [LINK libraries...])
#
# MLIR links LLVM and MLIR and reuses the precompiled header. Without it a
# target sees neither, which is what keeps LLVM out of the runtime.

add_library(MultiRampHeaders INTERFACE)
target_include_directories(MultiRampHeaders INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})

add_library(MultiRampUpstream INTERFACE)
target_include_directories(MultiRampUpstream SYSTEM INTERFACE
  ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS} ${PROJECT_BINARY_DIR}/include)
target_link_libraries(MultiRampUpstream INTERFACE MLIR LLVM)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(MultiRampPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(MultiRampPrecompiled PRIVATE MultiRampUpstream)
target_precompile_headers(MultiRampPrecompiled PRIVATE
  <llvm/ADT/MapVector.h>
  <llvm/ADT/SetVector.h>
  <llvm/ADT/TypeSwitch.h>
  <llvm/Support/FormatVariadic.h>
  <mlir/Dialect/Affine/IR/AffineOps.h>
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/GPU/IR/GPUDialect.h>
  <mlir/Dialect/Math/IR/Math.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/UB/IR/UBOps.h>
  <mlir/Dialect/Vector/IR/VectorOps.h>
  <mlir/IR/BuiltinOps.h>
  <mlir/IR/IRMapping.h>
  <mlir/IR/Matchers.h>
  <mlir/IR/PatternMatch.h>
  <mlir/IR/TypeUtilities.h>
  <mlir/Pass/Pass.h>
  <mlir/Pass/PassManager.h>
  <mlir/Transforms/GreedyPatternRewriteDriver.h>)

function(multiramp_configure_target name)
  cmake_parse_arguments(ARG "MLIR" "" "LINK" ${ARGN})
  target_sources(${name} PRIVATE ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC MultiRampHeaders ${ARG_LINK})
  if(ARG_MLIR)
    target_link_libraries(${name} PUBLIC MultiRampUpstream)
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
  multiramp_configure_target(${name} ${ARGN})
endfunction()
