# Objects, since an archive would drop the tests that nothing refers to.
add_library(MultiRampConformance OBJECT)
multiramp_configure_target(MultiRampConformance
  Checks.cpp
  Conformance.cpp
  Fork.cpp
  Groups.cpp
  Launches.cpp
  Queues.cpp
  LINK MultiRampRuntime GTest::gtest)

# Apart, so that the suite can also run on artifacts, without LLVM.
multiramp_library(MultiRampConformanceKernels Kernels.cpp
  LINK MultiRampJIT GTest::gtest)
target_compile_definitions(MultiRampConformanceKernels PUBLIC
  MULTIRAMP_CONFORMANCE_KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels")

find_package(SPIRV-Tools REQUIRED)
multiramp_unit_test(ConformanceTests
  BuiltIn.cpp
  LINK MultiRampConformance MultiRampConformanceKernels MultiRampLazyDriver
    SPIRV-Tools-static)
multiramp_validate_vulkan(ConformanceTests LP_NATIVE_VECTOR_WIDTH=256)

# lavapipe's sub-groups are as wide as its vectors.
foreach(width 4 16)
  math(EXPR bits "32 * ${width}")
  add_test(NAME ConformanceAtWidth${width} COMMAND ConformanceTests
    --gtest_brief=1 --gtest_filter=*/vulkan:Lavapipe.*)
  multiramp_validate_vulkan(ConformanceAtWidth${width}
    LP_NATIVE_VECTOR_WIDTH=${bits})
endforeach()

# On a machine with a GPU, this also runs without gpu-sim.
multiramp_executable(VendorTests Vendors.cpp
  LINK MultiRampConformance MultiRampConformanceKernels MultiRampPrivateCache
    MultiRampExpectedSkips GTest::gtest_main ${CMAKE_DL_LIBS})
set_target_properties(VendorTests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
function(multiramp_simulated_conformance backend chip filter)
  string(TOUPPER ${backend} variable)
  add_test(NAME ConformanceOn_${chip} COMMAND ${PROJECT_BINARY_DIR}/bin/gpu-sim
    $<TARGET_FILE:VendorTests> --gtest_brief=1 --gtest_filter=${filter}/${backend})
  # A destructor cannot report a misuse, but the simulator prints it.
  set_tests_properties(ConformanceOn_${chip} PROPERTIES
    ENVIRONMENT "GPU_SIM_DEVICES=2;GPU_SIM_${variable}=${chip}"
    FAIL_REGULAR_EXPRESSION "gpu-sim: [A-Za-z]*(Free|Destroy|Unload|Release)")
endfunction()
multiramp_simulated_conformance(cuda sm_90 *)
multiramp_simulated_conformance(hip gfx942 *)
# Its waves are half as wide: the tests of sub-groups and shuffles.
multiramp_simulated_conformance(hip gfx1100 "*Subgroup*/hip:*Shuffle*")
