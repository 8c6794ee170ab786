# One folder for each library under test.
add_subdirectory(FlattenRamps)
add_subdirectory(Interpreter)
add_subdirectory(PlanLaunches)
add_subdirectory(Runtime)
add_subdirectory(Ramp)
add_subdirectory(CPU)
add_subdirectory(EndToEnd)
add_subdirectory(Tools)
