add_subdirectory(ir-opt)
