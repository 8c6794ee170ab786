add_subdirectory(Support)
add_subdirectory(Runtime)
add_subdirectory(IR)
add_subdirectory(Interpreter)
