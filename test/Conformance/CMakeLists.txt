# Objects, since an archive would drop the tests that nothing refers to.
add_library(MultiRampConformance OBJECT)
multiramp_configure_target(MultiRampConformance
  Conformance.cpp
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
