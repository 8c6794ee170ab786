multiramp_library(MultiRampBundle Bundle.cpp
  LINK MultiRampRunCases GTest::gtest)
multiramp_executable(pack-bundle Pack.cpp LINK
  MultiRampBundle MultiRampCases MultiRampCommandLine MultiRampConformanceKernels)
target_compile_definitions(pack-bundle PRIVATE
  MULTIRAMP_GPU_KERNELS="${PROJECT_SOURCE_DIR}/test/GPUKernels")
multiramp_executable(check-bundle
  Check.cpp Cublas.cpp Measure.cpp MeasureKernels.cpp Programs.cpp
  LINK MultiRampBundle MultiRampConformance)

set(run_main ${PROJECT_SOURCE_DIR}/tools/ir-run/ir-run.cpp)
set(fuzz_main ${PROJECT_SOURCE_DIR}/test/Fuzz/ir-fuzz.cpp)
set_property(SOURCE ${run_main} PROPERTY COMPILE_DEFINITIONS main=runMain)
set_property(SOURCE ${fuzz_main} PROPERTY COMPILE_DEFINITIONS main=fuzzMain)
multiramp_executable(bundle-tools MLIR Tools.cpp ${run_main} ${fuzz_main}
  "$<FILTER:$<TARGET_OBJECTS:ir-run>,EXCLUDE,/ir-run[.]cpp>"
  LINK MultiRampCommandLine MultiRampFuzz)
# LLD takes each symbol from the first library that has it. So with the archives
# in front, the shared LLVM and MLIR that our libraries name are not needed.
# No symbol is exported, since a driver may load an LLVM of its own.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libLLVM*.a ${LLVM_LIBRARY_DIR}/libMLIR*.a)
list(FILTER archives EXCLUDE REGEX MlirOptMain)
target_link_options(bundle-tools PRIVATE -fuse-ld=lld -B${LLVM_TOOLS_BINARY_DIR}
  LINKER:--as-needed,--gc-sections,--exclude-libs=ALL,--strip-all ${archives})
set_target_properties(bundle-tools PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/lib)
set_target_properties(pack-bundle check-bundle bundle-tools PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

# The simulated chip is newer than the bundle's PTX. The simulator runs the IR
# that the compiler dumps.
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/bundle)
add_test(NAME AssembleBundle COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/assemble
  ${PROJECT_BINARY_DIR} ${bundle} sm_75)
add_test(NAME RunBundle
  COMMAND ${PROJECT_BINARY_DIR}/bin/gpu-sim ${bundle}/run --small cuda)
set_tests_properties(AssembleBundle PROPERTIES FIXTURES_SETUP Bundle)
set_tests_properties(RunBundle PROPERTIES FIXTURES_REQUIRED Bundle)
set_tests_properties(AssembleBundle RunBundle PROPERTIES
  ENVIRONMENT MULTIRAMP_DUMP_DIR=${bundle}/dump)
