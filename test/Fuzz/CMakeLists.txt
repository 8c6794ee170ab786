multiramp_library(MultiRampFuzz MLIR
  Branches.cpp
  Case.cpp
  Check.cpp
  Device.cpp
  Generate/Buffers.cpp
  Generate/Expressions.cpp
  Generate/Idioms.cpp
  Generate/Index.cpp
  Generate/Loops.cpp
  Generate/Mistakes.cpp
  Generate/Nest.cpp
  Generate/Pairs.cpp
  Generate/Passes.cpp
  Generate/Programs/Program.cpp
  Generate/Programs/Stages.cpp
  Generate/Programs/Terms.cpp
  Generate/Reductions.cpp
  Generate/Schedules.cpp
  Generate/Subscripts.cpp
  Generate/Tiles.cpp
  Generate/Writer.cpp
  Reproducer.cpp
  Shrink.cpp
  Trace.cpp
  LINK MultiRampHarness MultiRampJIT MultiRampPasses)

multiramp_executable(ir-fuzz MLIR ir-fuzz.cpp LINK MultiRampFuzz)
set_target_properties(ir-fuzz PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

multiramp_unit_test(FuzzTests MLIR CheckerTest.cpp LINK MultiRampFuzz)

set(gpu_sim ${PROJECT_BINARY_DIR}/bin/gpu-sim $<TARGET_FILE:ir-fuzz>)
add_test(NAME FuzzPairs COMMAND ir-fuzz --pairs --count=1000 --min-lane-percent=70)
add_test(NAME FuzzNests COMMAND ir-fuzz --count=600 --min-lane-percent=45)
add_test(NAME FuzzScheduledPairs
  COMMAND ir-fuzz --pairs --seed=1000 --count=300 --schedules-percent=100)
add_test(NAME FuzzScheduledNests
  COMMAND ir-fuzz --seed=1000 --count=300 --schedules-percent=100)
add_test(NAME FuzzPrograms COMMAND ir-fuzz --programs --count=60)
add_test(NAME FuzzProgramsCPU COMMAND ir-fuzz --programs --device=cpu --seed=60 --count=40)
add_test(NAME FuzzBranches COMMAND ir-fuzz --branches --seed=2000 --count=150)
add_test(NAME FuzzBranchesCPU COMMAND ir-fuzz --branches --programs --device=cpu --count=10)
add_test(NAME FuzzMistakes COMMAND ir-fuzz --mistakes-percent=100 --count=200)
set(mistakes --mistakes-percent=100 --more-calls=6)
add_test(NAME FuzzMistakesCPU COMMAND ir-fuzz --device=cpu ${mistakes} --seed=200 --count=30)
add_test(NAME FuzzCPU COMMAND ir-fuzz --device=cpu --count=40)
add_test(NAME FuzzVulkan COMMAND ir-fuzz --device=vulkan --more-calls=3 --count=20)
multiramp_validate_vulkan(FuzzVulkan)
add_test(NAME FuzzCUDA COMMAND ${gpu_sim} --device=cuda --more-calls=3 --count=10)
add_test(NAME FuzzHIP COMMAND ${gpu_sim} --device=hip --more-calls=3 --seed=10 --count=10)

set(tiles --tiles --schedules-percent=50)
add_test(NAME FuzzTiles COMMAND ir-fuzz ${tiles} --count=6)
add_test(NAME FuzzTilesVulkan COMMAND ir-fuzz --device=vulkan ${tiles} --count=6)
multiramp_validate_vulkan(FuzzTilesVulkan)
add_test(NAME FuzzTilesCUDA COMMAND ${gpu_sim} --device=cuda ${tiles} --seed=10 --count=8)
add_test(NAME FuzzTilesHIP COMMAND ${gpu_sim} --device=hip ${tiles} --seed=20 --count=6)

add_subdirectory(Parsers)
