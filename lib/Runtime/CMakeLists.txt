find_package(ZLIB REQUIRED)

# What the compiler and the runtime share.
multiramp_library(MultiRampArtifact
  Artifact/Artifact.cpp
  Artifact/DeviceInfo.cpp
  Artifact/Format.cpp
  HostProgram/Builder.cpp
  HostProgram/Program.cpp
  HostProgram/WorkEstimate.cpp
  LINK MultiRampSupport ZLIB::ZLIB)

find_package(Boost REQUIRED CONFIG COMPONENTS context)
find_package(dlpack REQUIRED CONFIG)
find_package(Vulkan REQUIRED)

multiramp_library(MultiRampRuntime
  Common/ArrayResults.cpp
  Common/Backend.cpp
  Common/BoundArguments.cpp
  Common/Buffer.cpp
  Common/CallPlan.cpp
  Common/CheckRecords.cpp
  Common/Device.cpp
  Common/DeviceState.cpp
  Common/DLPack.cpp
  Common/Event.cpp
  Common/Grid.cpp
  Common/HostArrays.cpp
  Common/Kernel.cpp
  Common/LayoutView.cpp
  Common/MemoryPool.cpp
  Common/Profile.cpp
  Common/Queue.cpp
  Common/QueueState.cpp
  Common/Timeline.cpp
  Common/Workspace.cpp
  CPU/Arena.cpp
  CPU/Driver.cpp
  CPU/Fibers.cpp
  CPU/Module.cpp
  CPU/ScratchMemory.cpp
  CPU/Threads.cpp
  CUDA/Library.cpp
  Drivers.cpp
  HIP/Library.cpp
  HostProgram/Arithmetic.cpp
  HostProgram/Interpreter.cpp
  HostProgram/Specialize.cpp
  Vendor/Driver.cpp
  Vendor/Library.cpp
  Vendor/Stream.cpp
  Vulkan/Adapter.cpp
  Vulkan/Api.cpp
  Vulkan/Context.cpp
  Vulkan/Driver.cpp
  Vulkan/FloatAtomics.cpp
  Vulkan/Frame.cpp
  Vulkan/Instance.cpp
  Vulkan/Memory.cpp
  Vulkan/MemoryBlock.cpp
  Vulkan/Module.cpp
  Vulkan/SpirvSummary.cpp
  Vulkan/Stream.cpp
  LINK MultiRampArtifact)
target_link_libraries(MultiRampRuntime
  PRIVATE Boost::context dlpack::dlpack Vulkan::Headers ${CMAKE_DL_LIBS})
multiramp_runs_on_fibers(CPU/Fibers.cpp)
