multiramp_library(MultiRampLazyDriver
  Support/LazyDriver.cpp
  LINK MultiRampRuntime)

multiramp_unit_test(RuntimeTests
  ArgumentsTest.cpp
  ArtifactTest.cpp
  BatchingTest.cpp
  GeometryTest.cpp
  HostProgramTest.cpp
  LINK MultiRampLazyDriver)

# Apart, since it replaces operator new.
multiramp_unit_test(CpuRuntimeTests CpuTest.cpp LINK MultiRampRuntime)

find_package(SPIRV-Tools REQUIRED)
find_package(Vulkan REQUIRED)
multiramp_unit_test(VulkanRuntimeTests
  Support/VulkanShim.cpp
  VulkanTest.cpp
  LINK MultiRampRuntime SPIRV-Tools-static Vulkan::Headers ${CMAKE_DL_LIBS})
multiramp_validate_vulkan(VulkanRuntimeTests)

# A layer that is missing is no error, so one test must trip it.
add_test(NAME VulkanValidationIsOn COMMAND VulkanRuntimeTests
  --gtest_also_run_disabled_tests --gtest_filter=*TripsTheValidationLayer)
set_tests_properties(VulkanValidationIsOn PROPERTIES
  ENVIRONMENT "${MULTIRAMP_VULKAN_VALIDATION}"
  PASS_REGULAR_EXPRESSION SYNC-HAZARD)
