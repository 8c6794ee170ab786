multiramp_library(MultiRampLazyDriver
  Support/LazyDriver.cpp
  LINK MultiRampRuntime)

multiramp_unit_test(RuntimeTests
  ArgumentsTest.cpp
  ArtifactTest.cpp
  BatchingTest.cpp
  DLPackTest.cpp
  FailuresTest.cpp
  GeometryTest.cpp
  HandlesTest.cpp
  HostProgramTest.cpp
  NumbersTest.cpp
  ScratchTest.cpp
  ThreadsTest.cpp
  LINK MultiRampLazyDriver)

# Apart, since it replaces operator new.
multiramp_unit_test(CpuRuntimeTests ../Allocations.cpp CpuTest.cpp
  LINK MultiRampRuntime)

find_package(SPIRV-Tools REQUIRED)
find_package(Vulkan REQUIRED)
multiramp_unit_test(VulkanRuntimeTests
  Support/VulkanShim.cpp
  VulkanTest.cpp
  LINK MultiRampRuntime SPIRV-Tools-static Vulkan::Headers ${CMAKE_DL_LIBS})
multiramp_validate_vulkan(VulkanRuntimeTests)

# A layer that is missing is no error, so one test must trip it.
if(NOT MULTIRAMP_SANITIZER)
  add_test(NAME VulkanValidationIsOn COMMAND VulkanRuntimeTests
    --gtest_also_run_disabled_tests --gtest_filter=*TripsTheValidationLayer)
  set_tests_properties(VulkanValidationIsOn PROPERTIES
    ENVIRONMENT "${MULTIRAMP_VULKAN_VALIDATION}"
    PASS_REGULAR_EXPRESSION SYNC-HAZARD)
endif()

multiramp_unit_test(VendorHeadersTests VendorHeadersTest.cpp
  LINK MultiRampRuntime MultiRampToolkits ${CMAKE_DL_LIBS})
foreach(vendor CUDA HIP)
  if(MULTIRAMP_${vendor}_INCLUDE)
    target_include_directories(VendorHeadersTests SYSTEM PRIVATE
      ${MULTIRAMP_${vendor}_INCLUDE})
  endif()
endforeach()
target_compile_definitions(VendorHeadersTests PRIVATE
  MULTIRAMP_CUDA_STUB="${MULTIRAMP_CUDA_STUB}"
  __HIP_PLATFORM_AMD__ __HIP_DISABLE_CPP_FUNCTIONS__)
